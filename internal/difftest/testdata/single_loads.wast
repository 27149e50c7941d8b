;; A load happens once, or another thread could give it two values. The condition has two
;; users, and the back end's check fails if both of them perform its load.
(module
  (memory 1 1 shared)
  (data (i32.const 0) "\05")
  (func (export "comparison") (param $p i32) (param $x i32) (result i32) (local $c i32)
    (block (result i32)
      (drop (br_if 0 (local.tee $c (i32.lt_u (local.get $x) (i32.load (local.get $p)))) (local.get $c)))
      (i32.const 7))))

(assert_return (invoke "comparison" (i32.const 0) (i32.const 4)) (i32.const 1))
(assert_return (invoke "comparison" (i32.const 0) (i32.const 5)) (i32.const 7))
