;; optimize
(module
  (import "go" "callee" (func $callee (param i32) (result i32)))
  (global $sp (mut i32) (i32.const 0))
  (func (export "in Go's convention") (param $pc i32) (result i32) (local $sp i32) (local $n i64)
    (local.set $sp (global.get $sp))
    (block $unwind
      (loop $dispatch
        (block (block (block (br_table 0 1 2 (local.get $pc)))
          (if (i32.le_u (local.get $sp) (i32.const 64)) (then (br_if $unwind (call $callee (i32.const 0))))))
          (local.set $n (i64.add (local.get $n) (i64.const 1)))
          (if (i64.lt_u (local.get $n) (i64.const 10)) (then (local.set $pc (i32.const 1)) (br $dispatch))))
        (return (i32.const 0))))
    (i32.const 1))
  (func (export "a computed case, or one set on only some paths, goes through the table") (param $pc i32) (param $x i32)
    (loop $dispatch
      (block (block (br_table 0 1 2 3 (local.get $pc)))
        (local.set $pc (local.get $x))
        (br $dispatch))
      (if (local.get $x) (then (local.set $pc (i32.const 3))))
      (br $dispatch))))
