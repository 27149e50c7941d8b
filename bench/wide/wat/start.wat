;; The fields that begin every module of this folder. The module's own file defines $round,
;; and this calls it as often as the program's argument says and prints a digest of the results.
(import "wasi_snapshot_preview1" "args_get" (func $args_get (param i32 i32) (result i32)))
(import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
(memory (export "memory") 1)
(data (i32.const 0) "\08\00\00\00\04\00\00\00") ;; an iovec for the digest at 8

(global $seed (mut i32) (i32.const 1))
(func $random (result i32)
  (global.set $seed (i32.add (i32.mul (global.get $seed) (i32.const 1664525)) (i32.const 1013904223)))
  (i32.shr_u (global.get $seed) (i32.const 8)))

(func $rounds (result i32) (local $at i32) (local $n i32)
  (drop (call $args_get (i32.const 16) (i32.const 64)))
  (local.set $at (i32.load (i32.const 20)))
  (loop $digits
    (local.set $n (i32.add (i32.mul (local.get $n) (i32.const 10)) (i32.sub (i32.load8_u (local.get $at)) (i32.const 48))))
    (br_if $digits (i32.load8_u (local.tee $at (i32.add (local.get $at) (i32.const 1))))))
  (local.get $n))

(func (export "_start") (local $left i32) (local $digest i32)
  (local.set $left (call $rounds))
  (loop $next
    (local.set $digest (i32.add (i32.mul (local.get $digest) (i32.const 31)) (call $round)))
    (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
  (i32.store (i32.const 8) (local.get $digest))
  (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 12))))
