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

;; The difference has the minimum computed again, ahead of the lanes that were read from it.
;; Both then have all their users in a colder block, where the minimum must not follow them.
(module
  (func (export "ahead_of_its_users") (param $x i32) (result i64) (local $least v128) (local $less v128)
    (block (br_if 0 (i32.const 0))
      (local.set $least (i32x4.min_s (i32x4.splat (local.get $x)) (v128.const i32x4 1 2 3 4))))
    (local.set $less (i8x16.sub (local.get $least) (v128.const i32x4 1 1 1 1)))
    (if (i32.const 0) (then (return (i64.const 0))))
    (i64.add (i64x2.extract_lane 0 (local.get $least)) (i64.mul (i64x2.extract_lane 1 (local.get $less)) (i64.const 16)))))

(assert_return (invoke "ahead_of_its_users" (i32.const 9)) (i64.const 0x3200000021))
