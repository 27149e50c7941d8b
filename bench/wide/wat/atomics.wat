;; A round takes an uncontended lock 10,000 times, updates counters and notifies nobody.
(func $round (result i32) (local $i i32)
  (loop $next
    (loop $spin (br_if $spin (i32.atomic.rmw.cmpxchg (i32.const 1024) (i32.const 0) (i32.const 1))))
    (drop (i64.atomic.rmw.add (i32.const 1032) (i64.const 3)))
    (drop (i32.atomic.rmw.xor (i32.const 1040) (i32.atomic.load (i32.const 1032))))
    (i32.atomic.store (i32.const 1024) (i32.const 0))
    (drop (memory.atomic.notify (i32.const 1024) (i32.const 1)))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 10000))))
  (i32.atomic.load (i32.const 1040)))
