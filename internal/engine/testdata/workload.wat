;; Calls of every kind, nested loops, and a function in the style of Go's compiler.
(module
  (type $unary (func (param i32) (result i32)))
  (table $constant funcref (elem $fib $mix))
  (table $exported (export "table") funcref (elem $mix $tail))
  (global $sp (mut i32) (i32.const 0))
  (global $steps (export "steps") (mut i32) (i32.const 0))

  (func $fib (type $unary)
    (if (result i32) (i32.lt_u (local.get 0) (i32.const 2))
      (then (local.get 0))
      (else (i32.add (call $fib (i32.sub (local.get 0) (i32.const 1))) (call $fib (i32.sub (local.get 0) (i32.const 2)))))))
  (func $mix (type $unary)
    (global.set $steps (i32.add (global.get $steps) (i32.const 1)))
    (i32.rotl (i32.mul (local.get 0) (i32.const 0x9e3779b1)) (i32.const 13)))
  (func $tail (type $unary) (return_call $mix (i32.add (local.get 0) (i32.const 1))))

  (func $resumable (type $unary) (local i32) (local $left i32)
    (local.set 1 (global.get $sp))
    (loop $dispatch
      (block (block (block (br_table 0 1 2 (local.get 0)))
        (local.set $left (i32.const 5)))
        (global.set $steps (i32.add (global.get $steps) (i32.const 1)))
        (if (local.tee $left (i32.sub (local.get $left) (i32.const 1)))
          (then (local.set 0 (i32.const 1)) (br $dispatch)))))
    (i32.const 0))

  (func (export "main") (param $n i32) (result i32) (local $hash i32) (local $inner i32)
    (loop $outer
      (local.set $inner (i32.const 3))
      (loop $inner
        (local.set $hash (call_indirect $exported (type $unary) (local.get $hash) (i32.and (local.get $inner) (i32.const 1))))
        (br_if $inner (local.tee $inner (i32.sub (local.get $inner) (i32.const 1)))))
      (local.set $hash (i32.add (local.get $hash) (call $resumable (i32.const 0))))
      (local.set $hash (i32.add (local.get $hash)
        (call_indirect $constant (type $unary) (i32.and (local.get $hash) (i32.const 7)) (i32.eqz (i32.and (local.get $n) (i32.const 31))))))
      (br_if $outer (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $hash)))
