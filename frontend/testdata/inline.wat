;; optimize
(module
  (func $clamp (param i32) (result i32) (local $zero i32)
    (if (i32.lt_s (local.get 0) (local.get $zero)) (then (return (local.get $zero))))
    (local.get 0))
  (func $forever (result i32) (call $forever))
  (func $tail (result i32) (return_call $forever))
  (func (export "leaf") (param i32) (result i32) (call $clamp (local.get 0)))
  (func (export "recursion is unrolled once") (result i32) (call $forever))
  (func (export "a callee with a tail call stays") (result i32) (call $tail)))
