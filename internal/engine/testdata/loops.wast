;; Each function is called once, so that its loops run in quick code until they are entered.
(module
  (type $box (struct (field i32)))
  (tag $stop (param i32))

  ;; Locals of every type move, and a reference survives collections on both sides.
  (func (export "locals") (param $n i32) (result i64 f32 f64 i32 i32 i32)
    (local $a i64) (local $b f32) (local $c f64) (local $v v128) (local $r (ref null $box)) (local $f funcref) (local $unset i32)
    (local.set $r (struct.new $box (i32.const 0)))
    (local.set $f (ref.func $many))
    (loop
      (local.set $a (i64.add (local.get $a) (i64.const 0x100000001)))
      (local.set $b (f32.add (local.get $b) (f32.const 0.5)))
      (local.set $c (f64.add (local.get $c) (f64.const 0.25)))
      (local.set $v (i32x4.add (local.get $v) (v128.const i32x4 1 2 3 4)))
      (local.set $r (struct.new $box (i32.add (struct.get $box 0 (local.get $r)) (i32.const 2))))
      (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $a) (local.get $b) (local.get $c) (i32x4.extract_lane 3 (local.get $v))
    (struct.get $box 0 (local.get $r)) (i32.add (ref.is_null (local.get $f)) (local.get $unset)))

  ;; The way in must skip the start of each outer loop once, and only once.
  (func (export "nested") (result i32) (local $i i32) (local $j i32) (local $k i32) (local $sum i32)
    (loop
      (local.set $sum (i32.add (local.get $sum) (i32.const 1000000)))
      (local.set $j (i32.const 0))
      (loop
        (local.set $sum (i32.add (local.get $sum) (i32.const 1000)))
        (local.set $k (i32.const 0))
        (if (i32.ne (local.get $j) (i32.const 2)) (then
          (loop
            (local.set $sum (i32.add (local.get $sum) (i32.const 1)))
            (br_if 0 (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 1))) (i32.const 10))))))
        (br_if 0 (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (i32.const 5))))
      (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 4))))
    (local.get $sum))

  (func (export "in a try") (result i32) (local $i i32)
    (block $caught (result i32)
      (try_table (catch $stop $caught)
        (loop (if (i32.eq (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 200)) (then (throw $stop (local.get $i)))) (br 0)))
      (unreachable)))

  ;; These three loops hold values that are not locals, and so stay in quick code.
  (func (export "over an operand") (param $n i32) (result i32)
    (i32.mul (local.get $n) (i32.const 3))
    (loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
  (func (export "in a loop with a parameter") (result i32) (local $sum i32) (local $i i32)
    (i32.const 0)
    (loop (param i32) (result i32)
      (local.set $sum)
      (local.set $i (i32.const 50))
      (loop (br_if 0 (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))
      (local.tee $sum (i32.add (local.get $sum) (i32.const 7)))
      (br_if 0 (i32.lt_u (local.get $sum) (i32.const 70)))))
  (func (export "in a catch") (param $n i32) (result i32)
    try (result i32)
      try
        (throw $stop (local.get $n))
      catch_all
        (loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
        rethrow 0
      end
      unreachable
    catch $stop
    end)

  ;; The first call of a function passes its arguments, in registers and not, through Go.
  (elem declare func $many)
  (func $many (param i32 i64 (ref $box) i32 i32 i32 i32 i32 i32 (ref $box) f32 f64 v128 f64 f64 f64 f64 v128 v128) (result i32)
    (drop (struct.new $box (i32.const 0)))
    (struct.get $box 0 (local.get 2)) (i32.add (struct.get $box 0 (local.get 9)))
    (i32.add (local.get 0)) (i32.add (local.get 7)) (i32.add (local.get 8)) (i32.add (i32.trunc_f32_s (local.get 10)))
    (i32.add (i32x4.extract_lane 3 (local.get 17))) (i32.add (i32x4.extract_lane 3 (local.get 18))))
  (func (export "arguments") (result i32)
    (call $many (i32.const 1) (i64.const 0) (struct.new $box (i32.const 2)) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0)
      (i32.const 4) (i32.const 8) (struct.new $box (i32.const 16)) (f32.const 32) (f64.const 0) (v128.const i64x2 0 0)
      (f64.const 0) (f64.const 0) (f64.const 0) (f64.const 0) (v128.const i32x4 0 0 0 64) (v128.const i32x4 0 0 0 128))))

(assert_return (invoke "locals" (i32.const 200))
  (i64.const 0xc8000000c8) (f32.const 100) (f64.const 50) (i32.const 800) (i32.const 400) (i32.const 0))
(assert_return (invoke "nested") (i32.const 4020160))
(assert_return (invoke "in a try") (i32.const 200))
(assert_return (invoke "over an operand" (i32.const 200)) (i32.const 600))
(assert_return (invoke "in a loop with a parameter") (i32.const 70))
(assert_return (invoke "in a catch" (i32.const 200)) (i32.const 200))
(assert_return (invoke "arguments") (i32.const 255))

;; Operands of every type wait below the loop, at several levels of nesting.
(module
  (type $box (struct (field i32)))
  (tag $stop)
  (func $sum (param i64 f32 f64 i32 i32) (result i32)
    (i32.wrap_i64 (i64.shr_u (local.get 0) (i64.const 32)))
    (i32.add (i32.trunc_f32_s (local.get 1)))
    (i32.add (i32.trunc_f64_s (local.get 2)))
    (i32.add (local.get 3))
    (i32.add (local.get 4)))
  (func (export "operands") (param $x i32) (param $run i32) (result i32) (local $outer i32) (local $inner i32) (local $total i32)
    (i64.shl (i64.extend_i32_u (local.get $x)) (i64.const 32))
    (f32.convert_i32_s (i32.mul (local.get $x) (i32.const 10)))
    (block $done (result i32)
      (f64.convert_i32_s (i32.mul (local.get $x) (i32.const 100)))
      (drop (if (result i32) (local.get $run)
        (then (loop $outer (result i32)
          (i32x4.splat (local.tee $outer (i32.add (local.get $outer) (i32.const 1))))
          (struct.new $box (i32.mul (local.get $outer) (i32.const 1000)))
          (local.set $inner (i32.const 0))
          (block $stopped (try_table (catch $stop $stopped) (loop $inner
            (drop (struct.new $box (local.get $inner)))
            (br_if $inner (i32.lt_u (local.tee $inner (i32.add (local.get $inner) (i32.const 1))) (i32.const 600)))
            (throw $stop))))
          (local.set $total (i32.add (struct.get $box 0) (local.get $total)))
          (local.set $total (i32.add (i32x4.extract_lane 1) (local.get $total)))
          (br_if $outer (i32.lt_u (local.get $outer) (i32.const 3)))
          (i32.const 0)))
        (else (i32.const 0))))
      (i32.trunc_f64_s))
    (f64.convert_i32_s)
    (local.get $total)
    (local.get $inner)
    (call $sum)))

(assert_return (invoke "operands" (i32.const 2) (i32.const 1)) (i32.const 6828))
(assert_return (invoke "operands" (i32.const 3) (i32.const 0)) (i32.const 333))
