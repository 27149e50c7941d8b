;; A function named for a mechanism must change when that is switched off, and one
;; named keep-MECHANISM must not.
(module
  (global $calls (mut i32) (i32.const 0))
  (func $call (global.set $calls (i32.add (global.get $calls) (i32.const 1))))

  ;; The accumulator is stored beside the call that never runs, and not on every trip.
  (func (export "spill-placement") (param $n i32) (result i32) (local $sum i32)
    (loop
      (local.set $sum (i32.add (local.get $sum) (local.get $n)))
      (i32.lt_s (local.get $n) (i32.const 0))
      (@metadata.code.branch_hint "\00") if (call $call) end
      (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum))
  ;; An invariant is stored once, before the loop.
  (func (export "keep-spill-placement") (param $n i32) (param $step i32) (result i32)
    (loop
      (call $call)
      (br_if 0 (i32.gt_s (local.tee $n (i32.sub (local.get $n) (local.get $step))) (i32.const 0))))
    (local.get $n))

  (func (export "spill-redundant") (param $x i32) (result i32)
    (call $call)
    (global.set $calls (local.get $x))
    (call $call)
    (i32.mul (local.get $x) (local.get $x)))
  (func (export "keep-spill-redundant") (param $x i32) (result i32)
    (call $call)
    (i32.mul (local.get $x) (local.get $x)))

  ;; The phi and its operands share a slot, so no edge copies between slots.
  (func (export "spill-slots") (param $n i32) (param $x i32) (result i32)
    (call $call)
    (if (local.get $n) (then
      (local.set $x (i32.mul (local.get $n) (local.get $n)))
      (call $call)))
    (call $call)
    (local.get $x))
  (func (export "keep-spill-slots") (param $x i32) (param $y i32) (result i32)
    (call $call)
    (i32.sub (local.get $x) (local.get $y)))

  (func (export "spill-fold") (param $x i32) (param $y i32) (result i32)
    (call $call)
    (i32.sub (local.get $x) (local.get $y)))
  (func (export "keep-spill-fold") (param $x i32) (result i32)
    (call $call)
    (i32.mul (local.get $x) (local.get $x)))

  (func (export "spill-remat") (param $x f64) (result f64)
    (local.set $x (f64.div (f64.const 1.5) (local.get $x)))
    (call $call)
    (f64.div (f64.const 1.5) (local.get $x)))
  (func (export "keep-spill-remat") (param $x i32) (result i32)
    (call $call)
    (i32.add (local.get $x) (i32.const 7))))

(assert_return (invoke "spill-placement" (i32.const 10)) (i32.const 55))
(assert_return (invoke "keep-spill-placement" (i32.const 10) (i32.const 3)) (i32.const -2))
(assert_return (invoke "spill-redundant" (i32.const 5)) (i32.const 25))
(assert_return (invoke "keep-spill-redundant" (i32.const 6)) (i32.const 36))
(assert_return (invoke "spill-slots" (i32.const 0) (i32.const 3)) (i32.const 3))
(assert_return (invoke "spill-slots" (i32.const 4) (i32.const 3)) (i32.const 16))
(assert_return (invoke "keep-spill-slots" (i32.const 4) (i32.const 3)) (i32.const 1))
(assert_return (invoke "spill-fold" (i32.const 3) (i32.const 4)) (i32.const -1))
(assert_return (invoke "keep-spill-fold" (i32.const 3)) (i32.const 9))
(assert_return (invoke "spill-remat" (f64.const 3)) (f64.const 3))
(assert_return (invoke "keep-spill-remat" (i32.const 3)) (i32.const 10))
