;; A load that does not trap bounds its index. What relies on that bound must not run first.
;; In each function of this module the first load is that proof, as TestProofsComeFirst expects.
(module
  (memory 1)
  (table $small 8 8 funcref)
  (type $words (array (mut i64)))

  (func (export "divisor") (param $p i32) (result i32)
    (i32.xor (i32.load (local.get $p)) (i32.div_u (i32.const 100) (i32.add (local.get $p) (i32.const 1)))))

  (func (export "beyond_guard") (param $p i32) (result i32)
    (i32.xor (i32.load offset=0x0fff0000 (local.get $p))
             (i32.load8_u offset=0x0fff0000 (i32.add (local.get $p) (i32.const 0x0fff0000)))))

  ;; The floats leave no register for the first load, so only the second could leave the loop.
  (func (export "beyond_guard_hoisted") (param $p i32) (param $n i32) (result f32) (local f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f32)
    (loop $again
      (local.set 2 (f32.add (local.get 2) (f32.load offset=0x0fff0000 (local.get $p))))
      (local.set $n (i32.shr_u (local.get $n)
        (i32.or (i32.load8_u offset=0x0fff0000 (i32.add (local.get $p) (i32.const 0x0fff0000))) (i32.const 1))))
      (local.set 3 (f32.add (local.get 3) (local.get 2)))
      (local.set 4 (f32.add (local.get 4) (local.get 3)))
      (local.set 5 (f32.add (local.get 5) (local.get 4)))
      (local.set 6 (f32.add (local.get 6) (local.get 5)))
      (local.set 7 (f32.add (local.get 7) (local.get 6)))
      (local.set 8 (f32.add (local.get 8) (local.get 7)))
      (local.set 9 (f32.add (local.get 9) (local.get 8)))
      (local.set 10 (f32.add (local.get 10) (local.get 9)))
      (local.set 11 (f32.add (local.get 11) (local.get 10)))
      (local.set 12 (f32.add (local.get 12) (local.get 11)))
      (local.set 13 (f32.add (local.get 13) (local.get 12)))
      (local.set 14 (f32.add (local.get 14) (local.get 13)))
      (br_if $again (local.get $n)))
    (local.get 14))

  (func (export "table_index") (param $p i32) (result i32)
    (if (i32.lt_u (local.get $p) (i32.const 0xf000fff5)) (then (return (i32.const 0))))
    (i32.xor (i32.load offset=0x0fff0000 (local.get $p))
             (ref.is_null (table.get $small (i32.sub (local.get $p) (i32.const 0xf000fff5))))))

  ;; The bound keeps the length from wrapping, which decides the check of a constant index.
  (func (export "array_length") (param $p i32) (result i64) (local $a (ref $words)) (local $x i64)
    (local.set $a (array.new_default $words (i32.add (local.get $p) (i32.const 0x0ff00000))))
    (local.set $x (i64.load offset=0x0fff0000 (local.get $p)))
    (i64.sub (array.get $words (local.get $a) (i32.const 0x0fe00000)) (local.get $x)))

  ;; On arm64 the first load could wait for its splat, and offsets and indexes move into bases.
  (func (export "lane_beyond_guard") (param $p i32) (result i32) (local $x i32) (local $y i32)
    (local.set $x (i32.load offset=0x0fff0000 (local.get $p)))
    (local.set $y (i32.load8_u offset=0x0fff0000 (i32.add (local.get $p) (i32.const 0x0fff0000))))
    (i32x4.bitmask (i32x4.shl (i32x4.splat (local.get $x)) (local.get $y))))

  (func (export "lane_table_index") (param $p i32) (result i32) (local $x i32) (local $y i32)
    (if (i32.lt_u (local.get $p) (i32.const 0xf000fff5)) (then (return (i32.const 0))))
    (local.set $x (i32.load offset=0x0fff0004 (local.get $p)))
    (local.set $y (ref.is_null (table.get $small (i32.sub (local.get $p) (i32.const 0xf000fff5)))))
    (i32x4.bitmask (i32x4.shl (i32x4.splat (local.get $x)) (local.get $y)))))

(assert_return (invoke "divisor" (i32.const 9)) (i32.const 10))
(assert_trap (invoke "divisor" (i32.const -1)) "out of bounds memory access")
(assert_trap (invoke "beyond_guard" (i32.const -1)) "out of bounds memory access")
(assert_trap (invoke "beyond_guard_hoisted" (i32.const -1) (i32.const 3)) "out of bounds memory access")
(assert_trap (invoke "table_index" (i32.const -1)) "out of bounds memory access")
(assert_trap (invoke "array_length" (i32.const -0x0ff00000)) "out of bounds memory access")
(assert_trap (invoke "lane_beyond_guard" (i32.const -1)) "out of bounds memory access")
(assert_trap (invoke "lane_table_index" (i32.const -1)) "out of bounds memory access")

(module
  (memory 1)
  ;; The load whose byte is shifted out is not part of the word, and still traps.
  (func (export "lost_byte") (result i32)
    (i32.or
      (i32.shl (i32.or (i32.load8_u (i32.const 1)) (i32.shl (i32.load8_u (i32.const 0x7fffffff)) (i32.const 24))) (i32.const 8))
      (i32.load8_u (i32.const 0)))))

(assert_trap (invoke "lost_byte") "out of bounds memory access")
