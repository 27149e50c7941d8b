;; A round adds one page and writes to each 4 KiB of it, as an allocator's client would.
(func $round (result i32) (local $at i32)
  (local.set $at (i32.shl (memory.grow (i32.const 1)) (i32.const 16)))
  (loop $next
    (i32.store (local.get $at) (local.get $at))
    (br_if $next (i32.and (local.tee $at (i32.add (local.get $at) (i32.const 4096))) (i32.const 0xffff))))
  (local.get $at))
