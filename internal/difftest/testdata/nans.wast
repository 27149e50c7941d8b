;; A NaN's payload is free, but one instruction gives one. The lane leaves the loop and takes
;; the sum along, while a sum in the loop would read $a from its slot, as the second operand.
(module
  (memory 1)
  (func $nop)
  (table funcref (elem $nop))
  (func (export "one_payload") (param $x i32) (param $y i32) (param $n i32) (result i32) (local $a v128) (local $b v128) (local $sum v128)
    (local.set $a (i32x4.splat (local.get $x)))
    (local.set $b (i32x4.splat (local.get $y)))
    (loop $again
      (call_indirect (i32.and (local.get $n) (i32.const 0x100)))
      (v128.store (i32.const 32) (local.get $b))
      (v128.store (i32.and (local.get $n) (i32.const 0x100)) (local.tee $sum (f32x4.add (local.get $a) (local.get $b))))
      (v128.store (i32.const 48) (local.get $b))
      (i32.store (i32.const 16) (i32x4.extract_lane 1 (local.get $sum)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (i32.xor (i32.load (i32.const 4)) (i32.load (i32.const 16)))))

(assert_return (invoke "one_payload" (i32.const 0x7fc00001) (i32.const 0x7fc00002) (i32.const 2)) (i32.const 0))
