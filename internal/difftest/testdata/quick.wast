;; What the quick tier's own allocator must get right.

;; More values than registers.
(module
  (memory 1 1 shared)
  (func $id (param i64) (result i64) (local.get 0))
  (func (export "integers") (param $x i64) (result i64) (local $n i64)
    (local.tee $n (i64.add (local.get $x) (i64.const 1)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    (local.tee $n (i64.add (local.get $n) (local.get $x))) (local.tee $n (i64.add (local.get $n) (local.get $x)))
    ;; 2 to 26 are on the stack. These instructions require or destroy certain registers.
    (i64.div_s (i64.mul (local.get $n) (local.get $n)) (local.get $n))                ;; 26
    (i64.rotl (local.get $x))                                                         ;; 52
    (i64.rem_u (i64.add (local.get $n) (local.get $x)))                               ;; 25
    (i64.atomic.store (i32.const 8) (local.get $n))
    (i64.add (i64.atomic.rmw.cmpxchg (i32.const 8) (local.get $n) (local.get $x)))    ;; 51
    (i64.add (i64.atomic.rmw.or (i32.const 8) (local.get $n)))                        ;; 52
    (memory.fill (i32.const 9) (i32.wrap_i64 (local.get $x)) (i32.wrap_i64 (local.get $x)))
    (i64.add (i64.load (i32.const 8)))                                                ;; 52 + 0x11b = 335
    i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub
    i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub i64.sub)

  (func (export "vectors") (param $x v128) (result v128) (local $n v128)
    (local.tee $n (i32x4.add (local.get $x) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    (local.tee $n (i32x4.add (local.get $n) (local.get $x))) (local.tee $n (i32x4.add (local.get $n) (local.get $x)))
    ;; 2x to 18x are on the stack. These take several instructions each, and give 18x back.
    (i32x4.trunc_sat_f32x4_u (f32x4.min (f32x4.convert_i32x4_u (local.get $n)) (f32x4.convert_i32x4_s (local.get $n))))
    (i64x2.mul (v128.const i64x2 1 1))
    (drop (call $id (i64.const 0)))
    i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub
    i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub i32x4.sub)

  ;; Each comparison's result needs another register, whose low byte may need a prefix.
  (func (export "bytes") (param $x i32) (result i32)
    (i32.gt_u (local.get $x) (i32.const 0)) (i32.lt_s (local.get $x) (i32.const 0)) (i32.ne (local.get $x) (i32.const 1))
    (i32.ne (local.get $x) (i32.const 2)) (i32.ne (local.get $x) (i32.const 3)) (i32.ne (local.get $x) (i32.const 4))
    (i32.ne (local.get $x) (i32.const 5)) (i32.ne (local.get $x) (i32.const 6)) (i32.ne (local.get $x) (i32.const 7))
    (i32.ne (local.get $x) (i32.const 8)) (i32.ne (local.get $x) (i32.const 9)) (i32.ne (local.get $x) (i32.const 10))
    (i32.ne (local.get $x) (i32.const 11)) (i32.ne (local.get $x) (i32.const 12))
    i32.add i32.add i32.add i32.add i32.add i32.add i32.add i32.add i32.add i32.add i32.add i32.add i32.add))

(assert_return (invoke "integers" (i64.const 1)) (i64.const -321))
(assert_return (invoke "vectors" (v128.const i32x4 1 2 3 4)) (v128.const i32x4 -8 -16 -24 -32))
(assert_return (invoke "bytes" (i32.const 0x7777)) (i32.const 13))

;; Calls, blocks and locals.
(module
  (tag $thrown)
  (func $id (param i32) (result i32) (local.get 0))
  (func $scramble (result f64)
    (drop (call $digits (i32.const 9) (i32.const 9) (i32.const 9) (i32.const 9) (i32.const 9))) (f64.const -1))
  (func $throw (throw $thrown))
  (func $digits (param i32 i32 i32 i32 i32) (result i32)
    (i32.add (i32.mul (local.get 0) (i32.const 10000)) (i32.mul (local.get 1) (i32.const 1000)))
    (i32.add (i32.mul (local.get 2) (i32.const 100))) (i32.add (i32.mul (local.get 3) (i32.const 10))) (i32.add (local.get 4)))

  (func (export "repeated") (param i32 i32) (result i32)
    (call $digits (local.get 1) (local.get 0) (local.get 1) (local.get 1) (local.get 0)))
  (func (export "rotated") (param i32 i32 i32 i32) (result i32)
    (return_call $digits (local.get 1) (local.get 2) (local.get 3) (i32.const 7) (local.get 0)))
  (func (export "passed and kept") (param i32) (result i32)
    (local.tee 0 (i32.add (local.get 0) (i32.const 1)))
    (i32.sub (call $digits (local.get 0) (local.get 0) (i32.const 0) (i32.const 0) (local.get 0))))

  ;; A slot serves one value after another, of several types, while an older one waits.
  (func (export "turns") (param $x i32) (result i32 f64 v128)
    (call $id (local.get $x))
    (call $id (i32.const 20)) (drop (call $scramble)) (i32.sub (call $id (i32.const 300))) (i32.add)
    (f64.convert_i32_s (call $id (i32.const 4))) (f64.sub (call $scramble))
    (i32x4.splat (call $id (i32.const 6))) (i32x4.replace_lane 3 (call $id (i32.const 7)))
    (i32x4.add (i32x4.splat (call $id (i32.const 1)))))

  (func (export "a vector after words") (param $x i32) (result v128)
    (call $id (local.get $x)) (call $id (local.get $x)) (drop (call $scramble)) (i32x4.splat (i32.add))
    (call $id (i32.const 5)) (drop (call $scramble)) (i32x4.replace_lane 0))
  (func (export "temporaries") (param $x f64) (result i32)
    (block (block (block (block (br_table 0 1 2 0 1 3 (i32.trunc_sat_f64_u (local.get $x))))
      (return (i32.const 10))) (return (i32.const 11))) (return (i32.const 12))) (i32.const 13))

  ;; The first value waits while the loop takes slots for others.
  (func (export "round a loop") (param $n i32) (result i32) (local $sum i32)
    (call $id (i32.const 1000))
    (loop $again
      (local.set $sum (i32.add (call $id (local.get $sum)) (call $id (local.get $n))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (i32.add (local.get $sum)))
  (func (export "into both arms") (param i32) (result i32)
    (i32.popcnt (call $id (i32.const 0xff)))
    (if (param i32) (result i32) (local.get 0)
      (then (i32.add (call $id (i32.const 1))))
      (else (i32.sub (i32.add (call $id (i32.const 1)) (call $id (i32.const 2)))))))
  (func (export "past a catch") (param i32) (result i32)
    (i32.mul (local.get 0) (local.get 0))
    (block $caught (try_table (catch_all $caught) (drop (call $id (i32.const 1))) (call $throw)))
    (i32.add (local.get 0)))
  (func (export "a condition that stays") (param i32) (result i32) (local $less i32)
    (block (result i32) (local.tee $less (i32.lt_u (local.get 0) (i32.const 5))) (br_if 0 (local.get $less)) (i32.add (i32.const 10))))

  ;; After a call, locals are read from the frame again.
  (func (export "overwritten") (param $x i32) (result i32)
    (drop (call $scramble))
    (local.get $x) (local.set $x (i32.const 2)) (drop (call $scramble))
    (local.get $x) (drop (call $scramble))
    (local.get $x) (local.set $x (i32.const 3)) (drop (call $scramble))
    (local.get $x) (local.set $x (i32.const 4))
    (call $digits (local.get $x)))
  (func (export "overwritten in another block") (param $x i32) (result i32)
    (drop (call $scramble))
    (local.get $x) (if (local.get $x) (then (local.set $x (i32.const 5)))) (i32.sub (local.get $x)))
  (func (export "exchanged") (param $x i32) (param $y i32) (result i32 i32)
    (drop (call $scramble))
    (local.get $x) (local.get $y) (local.set $x) (local.set $y)
    (drop (call $scramble))
    (local.get $x) (local.get $y))
  (func (export "wrapped") (param i64) (result i64)
    (i64.extend_i32_u (i32.wrap_i64 (i64.add (local.get 0) (i64.const -1))))))

(assert_return (invoke "repeated" (i32.const 1) (i32.const 2)) (i32.const 21221))
(assert_return (invoke "rotated" (i32.const 1) (i32.const 2) (i32.const 3) (i32.const 4)) (i32.const 23471))
(assert_return (invoke "passed and kept" (i32.const 1)) (i32.const -22000))
(assert_return (invoke "turns" (i32.const 1)) (i32.const -279) (f64.const 5) (v128.const i32x4 7 7 7 8))
(assert_return (invoke "a vector after words" (i32.const 1)) (v128.const i32x4 5 2 2 2))
(assert_return (invoke "temporaries" (f64.const 4.5)) (i32.const 11))
(assert_return (invoke "round a loop" (i32.const 40)) (i32.const 1820))
(assert_return (invoke "into both arms" (i32.const 1)) (i32.const 9))
(assert_return (invoke "into both arms" (i32.const 0)) (i32.const 5))
(assert_return (invoke "past a catch" (i32.const 9)) (i32.const 90))
(assert_return (invoke "a condition that stays" (i32.const 4)) (i32.const 1))
(assert_return (invoke "a condition that stays" (i32.const 5)) (i32.const 10))
(assert_return (invoke "overwritten" (i32.const 1)) (i32.const 12234))
(assert_return (invoke "overwritten in another block" (i32.const 1)) (i32.const -4))
(assert_return (invoke "exchanged" (i32.const 1) (i32.const 2)) (i32.const 2) (i32.const 1))
(assert_return (invoke "wrapped" (i64.const 0x5_0000_0008)) (i64.const 7))

;; References, across collections that move their objects.
(module
  (type $box (struct (field i32)))
  (type $pair (struct (field (ref $box)) (field (ref $box))))
  (type $boxes (array (mut (ref $box))))
  (global $kept (mut anyref) (ref.null any))
  (func $box (param i32) (result (ref $box))
    (global.set $kept (struct.new $box (i32.const -1)))
    (struct.new $box (local.get 0)))
  (func $number (param i64) (result i64) (drop (call $box (i32.const -1))) (local.get 0))
  (func $open (param (ref $box)) (result i32) (struct.get $box 0 (local.get 0)))

  ;; A number that looks like an address waits between the turns of two references.
  (func (export "in turn") (result i32 i64 i32) (local $first i32) (local $number i64)
    (call $box (i32.const 1)) (drop (call $box (i32.const -1))) (local.set $first (call $open))
    (call $number (i64.const 0x1000)) (drop (call $box (i32.const -1))) (local.set $number (i64.add (i64.const 1)))
    (call $box (i32.const 2)) (drop (call $box (i32.const -1))) (call $open)
    (local.get $number) (local.get $first))
  (func (export "overwritten") (result i32 i32) (local $x (ref null $box))
    (local.set $x (call $box (i32.const 1))) (drop (call $box (i32.const -1)))
    (local.get $x) (local.set $x (call $box (i32.const 2))) (drop (call $box (i32.const -1)))
    (struct.get $box 0) (struct.get $box 0 (local.get $x)))
  (func (export "operands of an allocation") (result i32 i32) (local $pair (ref $pair))
    (local.set $pair (struct.new $pair (call $box (i32.const 1)) (struct.new $box (i32.const 2))))
    (call $open (struct.get $pair 0 (local.get $pair)))
    (call $open (array.get $boxes (array.new $boxes (struct.get $pair 1 (local.get $pair)) (i32.const 20)) (i32.const 19))))

  ;; The first collection in $late comes before its slots are written, where $litter's numbers were.
  (func $litter (local i64 i64 i64 i64 i64 i64)
    (local.set 0 (local.tee 1 (local.tee 2 (local.tee 3 (local.tee 4 (local.tee 5 (call $number (i64.const 0x1000)))))))))
  (func $late (result i32)
    (call $box (i32.const 1)) (call $box (i32.const 2)) (call $box (i32.const 3)) (drop (call $box (i32.const -1)))
    drop drop (call $open))
  (func (export "unwritten slots") (result i32) (call $late) (call $litter) (i32.add (call $late))))

(assert_return (invoke "in turn") (i32.const 2) (i64.const 0x1001) (i32.const 1))
(assert_return (invoke "overwritten") (i32.const 1) (i32.const 2))
(assert_return (invoke "operands of an allocation") (i32.const 1) (i32.const 2))
(assert_return (invoke "unwritten slots") (i32.const 2))
