;; A load happens once, or another thread could give it two values. Each $c has two users,
;; and the back end's check fails if both of them perform its load.
(module
  (memory 1 1 shared)
  (data (i32.const 0) "\05")
  (func (export "comparison") (param $p i32) (param $x i32) (result i32) (local $c i32)
    (block (result i32)
      (drop (br_if 0 (local.tee $c (i32.lt_u (local.get $x) (i32.load (local.get $p)))) (local.get $c)))
      (i32.const 7)))
  (func (export "mask") (param $p i32) (result i32) (local $c i32)
    (block (result i32)
      (drop (br_if 0 (local.tee $c (i64.eqz (i64.and (i64.load (local.get $p)) (i64.const 4)))) (local.get $c)))
      (i32.const 7)))
  (func (export "carry") (param $p i32) (param $x i64) (result i32) (local $c i32)
    (local.set $c (i32.wrap_i64 (i64.add (local.get $x) (i64.extend_i32_u (i32.lt_u (local.get $p) (i32.load (local.get $p)))))))
    (i32.add (i32.load8_u (local.get $c)) (local.get $c))))

(assert_return (invoke "comparison" (i32.const 0) (i32.const 4)) (i32.const 1))
(assert_return (invoke "comparison" (i32.const 0) (i32.const 5)) (i32.const 7))
(assert_return (invoke "mask" (i32.const 0)) (i32.const 7))
(assert_return (invoke "mask" (i32.const 8)) (i32.const 1))
(assert_return (invoke "carry" (i32.const 0) (i64.const 0x1_ffff_ffff)) (i32.const 5))
(assert_return (invoke "carry" (i32.const 8) (i64.const 3)) (i32.const 3))
