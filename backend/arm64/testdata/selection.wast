;; Shapes that arm64's selection merges, and near misses, whose names start with keep.
;; A sweep hashes one function's results over all pairs of 16 numbers. The hashes are V8's.
(module
  (type $i32 (func (param i64 i64 i32 f64 f64 v128 v128) (result i32)))
  (type $i64 (func (param i64 i64 i32 f64 f64 v128 v128) (result i64)))
  (type $f64 (func (param i64 i64 i32 f64 f64 v128 v128) (result f64)))
  (type $v128 (func (param i64 i64 i32 f64 f64 v128 v128) (result v128)))
  (memory 2)
  (global $g (mut i32) (i32.const 0))
  (data (i32.const 256)
    "\00\00\00\00\00\00\00\00\01\00\00\00\00\00\00\00\ff\ff\ff\ff\ff\ff\ff\ff\02\00\00\00\00\00\00\00"
    "\1f\00\00\00\00\00\00\00\f9\ff\ff\ff\ff\ff\ff\ff\70\00\00\00\00\00\00\00\ff\ff\00\00\00\00\00\00"
    "\00\00\01\00\00\00\00\00\ff\ff\ff\7f\00\00\00\00\00\00\00\80\00\00\00\00\05\00\00\40\08\00\00\00"
    "\ff\ff\ff\ff\ff\ff\ff\7f\00\00\00\00\00\00\00\80\f1\de\bc\9a\78\56\34\12\11\32\54\76\98\ba\dc\fe")
  (start $spread)

  (func (export "add_immediate") (type $i32)
    (i32.add (i32.wrap_i64 (local.get 0)) (i32.const 4095)))
  (func (export "add_negative") (type $i32)
    (i32.add (i32.wrap_i64 (local.get 0)) (i32.const -4096)))
  (func (export "add_two_steps") (type $i32)
    (i32.add (i32.wrap_i64 (local.get 0)) (i32.const -0x123456)))
  (func (export "add_wide_constant") (type $i64)
    (i64.add (local.get 0) (i64.const 0x1234_0000_5678_9abc)))
  (func (export "add_mostly_ones") (type $i64)
    (i64.add (local.get 0) (i64.const 0xffff_1234_ffff_ffff)))
  (func (export "add_pattern") (type $i64)
    (i64.add (local.get 0) (i64.const 0x5555_5555_5555_5555)))
  (func (export "add_shifted") (type $i32)
    (i32.add (i32.shl (i32.wrap_i64 (local.get 0)) (i32.const 7)) (i32.wrap_i64 (local.get 1))))
  (func (export "sub_shifted") (type $i64)
    (i64.sub (local.get 0) (i64.shr_s (local.get 1) (i64.const 63))))
  (func (export "keep_rotation") (type $i32)
    (i32.add (i32.wrap_i64 (local.get 0)) (i32.rotl (i32.wrap_i64 (local.get 1)) (i32.const 5))))
  (func (export "negate_shifted") (type $i32)
    (i32.sub (i32.const 0) (i32.shr_u (i32.wrap_i64 (local.get 0)) (i32.const 3))))
  (func (export "negate_extended") (type $i64)
    (i64.sub (i64.const 0) (i64.extend_i32_s (i32.wrap_i64 (local.get 0)))))
  (func (export "add_extended") (type $i64)
    (i64.add (local.get 0) (i64.shl (i64.extend_i32_s (i32.wrap_i64 (local.get 1))) (i64.const 4))))
  (func (export "add_low_half") (type $i64)
    (i64.add (local.get 0) (i64.extend_i32_u (i32.wrap_i64 (local.get 1)))))
  (func (export "sub_byte") (type $i32)
    (i32.sub (i32.wrap_i64 (local.get 0)) (i32.and (i32.wrap_i64 (local.get 1)) (i32.const 255))))
  (func (export "add_half") (type $i32)
    (i32.add (i32.wrap_i64 (local.get 0)) (i32.extend16_s (i32.wrap_i64 (local.get 1)))))
  (func (export "add_signed_byte") (type $i64)
    (i64.add (local.get 0) (i64.extend8_s (local.get 1))))
  (func (export "keep_wrapping_shift") (type $i64)
    (i64.add (local.get 0) (i64.extend_i32_u (i32.shl (i32.wrap_i64 (local.get 1)) (i32.const 2)))))
  (func (export "add_narrow_shift") (type $i64)
    (i64.add (local.get 0) (i64.extend_i32_u (i32.shl (i32.and (i32.wrap_i64 (local.get 1)) (i32.const 0xffff)) (i32.const 2)))))
  (func (export "multiply_add") (type $i32)
    (i32.add (i32.mul (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1))) (i32.wrap_i64 (local.get 0))))
  (func (export "multiply_sub") (type $i64)
    (i64.sub (local.get 0) (i64.mul (local.get 0) (local.get 1))))
  (func (export "multiply_by_nine") (type $i64)
    (i64.mul (local.get 0) (i64.const 9)))
  (func (export "multiply_signed_halves") (type $i64)
    (i64.add (local.get 0) (i64.mul (i64.extend_i32_s (i32.wrap_i64 (local.get 0))) (i64.extend_i32_s (i32.wrap_i64 (local.get 1))))))
  (func (export "multiply_unsigned_halves") (type $i64)
    (i64.sub (local.get 1) (i64.mul (i64.and (local.get 0) (i64.const 0xffff_ffff)) (i64.extend_i32_u (i32.wrap_i64 (local.get 1))))))
  (func (export "keep_mixed_halves") (type $i64)
    (i64.mul (i64.extend_i32_s (i32.wrap_i64 (local.get 0))) (i64.extend_i32_u (i32.wrap_i64 (local.get 1)))))
  (func (export "keep_large_factor") (type $i64)
    (i64.mul (i64.extend_i32_s (i32.wrap_i64 (local.get 0))) (i64.const 0x8000_0003)))
  (func (export "carry") (type $i64)
    (i64.add (local.get 1) (i64.extend_i32_u (i64.lt_u (local.get 0) (local.get 1)))))
  (func (export "flag_mask") (type $i32)
    (i32.sub (i32.const 0) (i32.gt_s (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1)))))
  (func (export "and_pattern") (type $i32)
    (i32.and (i32.wrap_i64 (local.get 0)) (i32.const 0xff00ff00)))
  (func (export "or_run") (type $i64)
    (i64.or (local.get 0) (i64.const 0xff00_0000_0000_000f)))
  (func (export "xor_constant") (type $i32)
    (i32.xor (i32.wrap_i64 (local.get 0)) (i32.const 0x12345)))
  (func (export "and_not") (type $i64)
    (i64.and (local.get 0) (i64.xor (i64.shl (local.get 1) (i64.const 9)) (i64.const -1))))
  (func (export "or_not") (type $i32)
    (i32.or (i32.xor (i32.wrap_i64 (local.get 0)) (i32.const -1)) (i32.wrap_i64 (local.get 1))))
  (func (export "xor_rotated") (type $i32)
    (i32.xor (i32.wrap_i64 (local.get 0)) (i32.rotl (i32.wrap_i64 (local.get 1)) (i32.const 7))))
  (func (export "not_xor") (type $i32)
    (i32.xor (i32.xor (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1))) (i32.const -1)))
  (func (export "not_shifted") (type $i64)
    (i64.xor (i64.shr_u (local.get 0) (i64.const 5)) (i64.const -1)))
  (func (export "extract_field") (type $i32)
    (i32.and (i32.shr_u (i32.wrap_i64 (local.get 0)) (i32.const 27)) (i32.const 0xf)))
  (func (export "extract_wide_field") (type $i32)
    (i32.and (i32.wrap_i64 (i64.shr_u (local.get 0) (i64.const 40))) (i32.const 0xfff)))
  (func (export "place_field") (type $i32)
    (i32.shl (i32.and (i32.wrap_i64 (local.get 0)) (i32.const 0x3ff)) (i32.const 25)))
  (func (export "mask_shifted") (type $i64)
    (i64.and (i64.shl (local.get 0) (i64.const 4)) (i64.const 0xff0)))
  (func (export "place_signed") (type $i64)
    (i64.shl (i64.extend_i32_s (i32.wrap_i64 (local.get 0))) (i64.const 40)))
  (func (export "place_unsigned") (type $i64)
    (i64.shl (i64.extend_i32_u (i32.wrap_i64 (local.get 0))) (i64.const 3)))
  (func (export "signed_field") (type $i32)
    (i32.shr_s (i32.shl (i32.wrap_i64 (local.get 0)) (i32.const 5)) (i32.const 20)))
  (func (export "signed_field_up") (type $i64)
    (i64.shr_s (i64.shl (local.get 0) (i64.const 32)) (i64.const 30)))
  (func (export "shift_extended") (type $i64)
    (i64.shr_s (i64.extend_i32_s (i32.wrap_i64 (local.get 0))) (i64.const 7)))
  (func (export "high_half") (type $i32)
    (i32.wrap_i64 (i64.shr_u (local.get 0) (i64.const 32))))
  (func (export "rotate") (type $i64)
    (i64.rotr (local.get 0) (i64.const 13)))
  (func (export "compare_negative") (type $i32)
    (i32.lt_s (i32.wrap_i64 (local.get 0)) (i32.const -7)))
  (func (export "compare_neighbour") (type $i32)
    (i32.le_u (i32.wrap_i64 (local.get 0)) (i32.const 0xffff)))
  (func (export "compare_highest") (type $i32)
    (i32.gt_s (i32.wrap_i64 (local.get 0)) (i32.const 0x7ffffffe)))
  (func (export "compare_shifted") (type $i32)
    (i64.lt_u (i64.shr_u (local.get 0) (i64.const 3)) (local.get 1)))
  (func (export "compare_byte") (type $i32)
    (i32.eq (i32.wrap_i64 (local.get 0)) (i32.and (i32.wrap_i64 (local.get 1)) (i32.const 255))))
  (func (export "test_bits") (type $i32)
    (i32.eqz (i32.and (i32.wrap_i64 (local.get 0)) (i32.const 0x70))))
  (func (export "test_registers") (type $i32)
    (i64.ne (i64.and (local.get 0) (local.get 1)) (i64.const 0)))
  (func (export "branch_zero") (type $i64)
    (if (result i64) (i64.eqz (local.get 0)) (then (i64.div_u (local.get 1) (i64.const 7))) (else (local.get 0))))
  (func (export "branch_bit") (type $i64)
    (if (result i64) (i64.eqz (i64.and (i64.shr_u (local.get 0) (i64.const 35)) (i64.const 1))) (then (i64.load (local.get 2))) (else (local.get 1))))
  (func (export "branch_sign") (type $i32)
    (if (result i32) (i32.gt_s (i32.wrap_i64 (local.get 0)) (i32.const -1)) (then (i32.load (local.get 2))) (else (i32.wrap_i64 (local.get 1)))))
  (func (export "both") (type $i32)
    (select (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1)) (i32.and (i32.lt_s (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1))) (i32.ne (i32.wrap_i64 (local.get 1)) (i32.const -1)))))
  (func (export "either") (type $i64)
    (select (local.get 0) (local.get 1) (i32.or (i64.gt_u (local.get 0) (local.get 1)) (i32.le_s (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1))))))
  (func (export "either_float") (type $i32)
    (select (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1)) (i32.or (f64.lt (local.get 3) (local.get 4)) (i32.ge_u (i32.wrap_i64 (local.get 1)) (i32.const 31)))))
  (func (export "positive_part") (type $i32)
    (select (i32.wrap_i64 (local.get 0)) (i32.const 0) (i32.gt_s (i32.wrap_i64 (local.get 0)) (i32.const 0))))
  (func (export "positive_part_swapped") (type $i64)
    (select (i64.const 0) (local.get 0) (i64.lt_s (local.get 0) (i64.const 0))))
  (func (export "keep_negative_part") (type $i64)
    (select (local.get 0) (i64.const 0) (i64.lt_s (local.get 0) (i64.const 0))))
  (func (export "add_field") (type $i32)
    (i32.add (i32.wrap_i64 (local.get 0)) (i32.and (i32.shr_u (i32.wrap_i64 (local.get 1)) (i32.const 3)) (i32.const 0xff0))))
  (func (export "xor_not_field") (type $i64)
    (i64.xor (local.get 0) (i64.xor (i64.and (i64.shr_u (local.get 1) (i64.const 50)) (i64.const 0x3f00)) (i64.const -1))))
  (func (export "keep_field_past_the_top") (type $i32)
    (i32.sub (i32.wrap_i64 (local.get 0)) (i32.and (i32.shr_u (i32.wrap_i64 (local.get 1)) (i32.const 24)) (i32.const 0xff0))))
  (func (export "both_floats") (type $i32)
    (select (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1)) (i32.and (f64.le (local.get 3) (local.get 4)) (f64.ne (local.get 3) (f64.const 2)))))
  (func (export "branch_twice") (type $i32)
    (block (br_if 0 (i64.gt_u (local.get 0) (local.get 1))) (if (i64.eq (local.get 0) (local.get 1)) (then (return (i32.load (local.get 2))))) (return (i32.load8_u (local.get 2)))) (i32.wrap_i64 (local.get 1)))
  (func (export "choose_one") (type $i32)
    (select (i32.const 1) (i32.wrap_i64 (local.get 0)) (i32.lt_u (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1)))))
  (func (export "choose_ones") (type $i64)
    (select (local.get 0) (i64.const -1) (i64.ge_s (local.get 0) (local.get 1))))
  (func (export "choose_next") (type $i32)
    (select (i32.add (i32.wrap_i64 (local.get 0)) (i32.const 1)) (i32.wrap_i64 (local.get 1)) (i64.lt_s (local.get 0) (local.get 1))))
  (func (export "absolute") (type $i64)
    (select (i64.sub (i64.const 0) (local.get 0)) (local.get 0) (i64.lt_s (local.get 0) (i64.const 0))))
  (func (export "choose_twice") (type $i64)
    (i64.sub (select (local.get 0) (local.get 1) (i64.lt_u (local.get 0) (local.get 1))) (select (local.get 1) (local.get 0) (i64.lt_u (local.get 0) (local.get 1)))))
  (func (export "choose_float") (type $f64)
    (select (local.get 3) (local.get 4) (f64.le (f64.const 0) (local.get 4))))
  (func (export "choose_vector") (type $v128)
    (select (local.get 5) (local.get 6) (i64.lt_s (local.get 0) (local.get 1))))
  (func (export "float_constants") (type $f64)
    (f64.add (f64.mul (f64.add (local.get 3) (f64.const -1.5)) (f64.const 0.1)) (f64.const 1024)))
  (func (export "single_constants") (type $f64)
    (f64.promote_f32 (f32.add (f32.mul (f32.demote_f64 (local.get 3)) (f32.const 0.1)) (f32.const 31))))
  (func (export "few_cases") (type $i32)
    (block (block (block (br_table 0 1 2 (i32.wrap_i64 (local.get 0)))) (return (i32.load (local.get 2)))) (return (i32.load offset=8 (local.get 2)))) (i32.wrap_i64 (local.get 1)))
  (func (export "many_cases") (type $i32)
    (block (block (block (br_table 0 1 1 0 1 0 2 (i32.wrap_i64 (local.get 0)))) (return (i32.load (local.get 2)))) (return (i32.load offset=8 (local.get 2)))) (i32.wrap_i64 (local.get 1)))
  (func (export "shared_base") (type $i32)
    (i32.sub (i32.load offset=4 (local.get 2)) (i32.load16_u offset=22 (local.get 2))))
  (func (export "load_pair") (type $i64)
    (i64.sub (i64.load offset=16 (local.get 2)) (i64.load offset=8 (local.get 2))))
  (func (export "load_vector_pair") (type $v128)
    (i8x16.sub (v128.load offset=16 (local.get 2)) (v128.load offset=32 (local.get 2))))
  (func (export "keep_signed_loads") (type $i64)
    (i64.sub (i64.load32_s offset=4 (local.get 2)) (i64.load32_s offset=8 (local.get 2))))
  (func (export "odd_offset") (type $i32)
    (i32.load offset=3 (local.get 2)))
  (func (export "far_offset") (type $i32)
    (i32.load offset=0x12340 (local.get 2)))
  (func (export "far_odd_offset") (type $i32)
    (i32.load offset=0x1301 (local.get 2)))
  (func (export "scaled_index") (type $i32)
    (i32.load (i32.shl (i32.and (i32.wrap_i64 (local.get 0)) (i32.const 15)) (i32.const 2))))
  (func (export "absolute_address") (type $i32)
    (i32.load (i32.const 0x12344)))
  (func (export "store_pair") (type $i64)
    (i64.store offset=72 (local.get 2) (local.get 0)) (i64.store offset=64 (local.get 2) (local.get 1)) (i64.load (i32.const 68)))
  (func (export "keep_rising_stores") (type $i64)
    (i64.store offset=64 (local.get 2) (local.get 0)) (i64.store offset=72 (local.get 2) (i64.const 0)) (i64.load (i32.const 68)))
  (func (export "store_lane") (type $i64)
    (v128.store32_lane offset=64 3 (local.get 2) (local.get 5)) (v128.store16_lane offset=66 0 (local.get 2) (local.get 6)) (i64.load (i32.const 64)))
  (func (export "global") (type $i32)
    (global.set $g (i32.add (global.get $g) (i32.wrap_i64 (local.get 0)))) (global.get $g))
  (func (export "big_endian") (type $i32)
    (i32.or (i32.shl (i32.load8_u (local.get 2)) (i32.const 8)) (i32.load8_u offset=1 (local.get 2))))
  (func (export "vector_bytes") (type $v128)
    (i8x16.add (local.get 5) (v128.const i64x2 0x1212121212121212 0x1212121212121212)))
  (func (export "vector_mask") (type $v128)
    (i8x16.add (local.get 5) (v128.const i64x2 0xff00ffff000000ff 0xff00ffff000000ff)))
  (func (export "vector_halves") (type $v128)
    (i8x16.add (local.get 5) (v128.const i32x4 0x34003400 0x34003400 0x34003400 0x34003400)))
  (func (export "vector_words") (type $v128)
    (i8x16.add (local.get 5) (v128.const i32x4 0xff56ffff 0xff56ffff 0xff56ffff 0xff56ffff)))
  (func (export "vector_singles") (type $v128)
    (i8x16.add (local.get 5) (v128.const f32x4 1.25 1.25 1.25 1.25)))
  (func (export "vector_doubles") (type $v128)
    (i8x16.add (local.get 5) (v128.const f64x2 -3 -3)))
  (func (export "vector_literal") (type $v128)
    (i8x16.add (local.get 5) (v128.const i32x4 1 2 3 4)))
  (func (export "vector_shifts") (type $v128)
    (i16x8.shl (i32x4.shr_s (i64x2.shr_u (local.get 5) (i32.const 65)) (i32.const 31)) (i32.const 3)))
  (func (export "multiply_accumulate") (type $v128)
    (i32x4.add (local.get 5) (i32x4.mul (local.get 5) (local.get 6))))
  (func (export "widen_accumulate") (type $v128)
    (i32x4.add (i32x4.extmul_high_i16x8_s (local.get 5) (local.get 6)) (local.get 6)))
  (func (export "copy_lane") (type $v128)
    (i16x8.replace_lane 2 (local.get 5) (i16x8.extract_lane_s 7 (local.get 6))))
  (func (export "spread_lane") (type $v128)
    (i32x4.splat (i32x4.extract_lane 3 (local.get 5))))
  (func (export "branch_all_true") (type $i32)
    (if (result i32) (i8x16.all_true (local.get 5)) (then (i32.load (local.get 2))) (else (i32.wrap_i64 (local.get 1)))))
  (func (export "shuffle_zip") (type $v128)
    (i8x16.shuffle 8 9 24 25 10 11 26 27 12 13 28 29 14 15 30 31 (local.get 5) (local.get 6)))
  (func (export "shuffle_unzip") (type $v128)
    (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get 5) (local.get 6)))
  (func (export "shuffle_transpose_swapped") (type $v128)
    (i8x16.shuffle 20 21 22 23 4 5 6 7 28 29 30 31 12 13 14 15 (local.get 5) (local.get 6)))
  (func (export "shuffle_slide") (type $v128)
    (i8x16.shuffle 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 (local.get 5) (local.get 6)))
  (func (export "shuffle_duplicate") (type $v128)
    (i8x16.shuffle 26 27 26 27 26 27 26 27 26 27 26 27 26 27 26 27 (local.get 5) (local.get 6)))
  (func (export "shuffle_reverse") (type $v128)
    (i8x16.shuffle 6 7 4 5 2 3 0 1 14 15 12 13 10 11 8 9 (local.get 5) (local.get 6)))
  (func (export "shuffle_insert") (type $v128)
    (i8x16.shuffle 0 1 2 3 4 5 6 7 28 29 30 31 12 13 14 15 (local.get 5) (local.get 6)))
  (func (export "shuffle_table") (type $v128)
    (i8x16.shuffle 12 13 14 15 0 1 2 3 0 1 2 3 8 9 10 11 (local.get 5) (local.get 6)))
  (func (export "shuffle_table_pair") (type $v128)
    (i8x16.shuffle 12 13 14 15 16 17 18 19 0 1 2 3 24 25 26 27 (local.get 5) (local.get 6)))
  (func (export "shuffle_with_zero") (type $v128)
    (i8x16.shuffle 28 29 30 31 0 1 2 3 20 21 22 23 20 21 22 23 (v128.const i64x2 0 0) (local.get 6)))

  (func $spread
    (memory.copy (i32.const 0) (i32.const 320) (i32.const 64))
    (memory.copy (i32.const 0x1300) (i32.const 320) (i32.const 64))
    (memory.copy (i32.const 0x12340) (i32.const 340) (i32.const 44)))
  (func $arguments (param $n i32) (result i64 i64 i32 f64 f64 v128 v128) (local $i i32) (local $j i32)
    (local.set $i (i32.shl (i32.shr_u (local.get $n) (i32.const 4)) (i32.const 3)))
    (local.set $j (i32.shl (i32.and (local.get $n) (i32.const 15)) (i32.const 3)))
    (i64.load offset=256 (local.get $i)) (i64.load offset=256 (local.get $j))
    (i32.and (local.get $n) (i32.const 7))
    (f64.convert_i64_s (i64.load offset=256 (local.get $i))) (f64.convert_i64_s (i64.load offset=256 (local.get $j)))
    (v128.load offset=253 (local.get $i)) (v128.load offset=248 (local.get $j)))
  (func (export "sweep i32") (param $function i32) (result i64) (local $n i32) (local $hash i64) (local $u v128)
    (loop $next
      (call_indirect (type $i32) (call $arguments (local.get $n)) (local.get $function))
      (i64.extend_i32_u)
      (local.set $hash (i64.mul (i64.xor (i64.rotl (local.get $hash) (i64.const 23))) (i64.const 0x100000001b3)))
      (br_if $next (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 256))))
    (local.get $hash))
  (func (export "sweep i64") (param $function i32) (result i64) (local $n i32) (local $hash i64) (local $u v128)
    (loop $next
      (call_indirect (type $i64) (call $arguments (local.get $n)) (local.get $function))
      (local.set $hash (i64.mul (i64.xor (i64.rotl (local.get $hash) (i64.const 23))) (i64.const 0x100000001b3)))
      (br_if $next (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 256))))
    (local.get $hash))
  (func (export "sweep f64") (param $function i32) (result i64) (local $n i32) (local $hash i64) (local $u v128)
    (loop $next
      (call_indirect (type $f64) (call $arguments (local.get $n)) (local.get $function))
      (i64.reinterpret_f64)
      (local.set $hash (i64.mul (i64.xor (i64.rotl (local.get $hash) (i64.const 23))) (i64.const 0x100000001b3)))
      (br_if $next (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 256))))
    (local.get $hash))
  (func (export "sweep v128") (param $function i32) (result i64) (local $n i32) (local $hash i64) (local $u v128)
    (loop $next
      (call_indirect (type $v128) (call $arguments (local.get $n)) (local.get $function))
      (i64.add (i64.mul (i64x2.extract_lane 0 (local.tee $u)) (i64.const 3)) (i64x2.extract_lane 1 (local.get $u)))
      (local.set $hash (i64.mul (i64.xor (i64.rotl (local.get $hash) (i64.const 23))) (i64.const 0x100000001b3)))
      (br_if $next (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 256))))
    (local.get $hash))
  (table funcref (elem
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29
    30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59
    60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89
    90 91 92 93 94 95 96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111 112 113 114)))

(assert_return (invoke "sweep i32" (i32.const 0)) (i64.const -5678320895460829781)) ;; add_immediate
(assert_return (invoke "sweep i32" (i32.const 1)) (i64.const -5142830159562777891)) ;; add_negative
(assert_return (invoke "sweep i32" (i32.const 2)) (i64.const 4854678562448491260)) ;; add_two_steps
(assert_return (invoke "sweep i64" (i32.const 3)) (i64.const -5210301739537814665)) ;; add_wide_constant
(assert_return (invoke "sweep i64" (i32.const 4)) (i64.const 39838622977413808)) ;; add_mostly_ones
(assert_return (invoke "sweep i64" (i32.const 5)) (i64.const -7391935499987115364)) ;; add_pattern
(assert_return (invoke "sweep i32" (i32.const 6)) (i64.const -1018684334396577043)) ;; add_shifted
(assert_return (invoke "sweep i64" (i32.const 7)) (i64.const -7938342912880614150)) ;; sub_shifted
(assert_return (invoke "sweep i32" (i32.const 8)) (i64.const 7886042530199382401)) ;; keep_rotation
(assert_return (invoke "sweep i32" (i32.const 9)) (i64.const 3038728962068380352)) ;; negate_shifted
(assert_return (invoke "sweep i64" (i32.const 10)) (i64.const 9062671878190717744)) ;; negate_extended
(assert_return (invoke "sweep i64" (i32.const 11)) (i64.const 2420549562197142806)) ;; add_extended
(assert_return (invoke "sweep i64" (i32.const 12)) (i64.const -8661355218408161651)) ;; add_low_half
(assert_return (invoke "sweep i32" (i32.const 13)) (i64.const -1587268001731783216)) ;; sub_byte
(assert_return (invoke "sweep i32" (i32.const 14)) (i64.const -1759406403953186806)) ;; add_half
(assert_return (invoke "sweep i64" (i32.const 15)) (i64.const -1220575186762902072)) ;; add_signed_byte
(assert_return (invoke "sweep i64" (i32.const 16)) (i64.const 2355991460943566606)) ;; keep_wrapping_shift
(assert_return (invoke "sweep i64" (i32.const 17)) (i64.const 5077469149498816229)) ;; add_narrow_shift
(assert_return (invoke "sweep i32" (i32.const 18)) (i64.const -5530049044016390802)) ;; multiply_add
(assert_return (invoke "sweep i64" (i32.const 19)) (i64.const -5706523281691269522)) ;; multiply_sub
(assert_return (invoke "sweep i64" (i32.const 20)) (i64.const 410988077367869561)) ;; multiply_by_nine
(assert_return (invoke "sweep i64" (i32.const 21)) (i64.const 4595354579003400412)) ;; multiply_signed_halves
(assert_return (invoke "sweep i64" (i32.const 22)) (i64.const 622470236593972391)) ;; multiply_unsigned_halves
(assert_return (invoke "sweep i64" (i32.const 23)) (i64.const 355411878263407495)) ;; keep_mixed_halves
(assert_return (invoke "sweep i64" (i32.const 24)) (i64.const -3128793172798376411)) ;; keep_large_factor
(assert_return (invoke "sweep i64" (i32.const 25)) (i64.const -496638719741726592)) ;; carry
(assert_return (invoke "sweep i32" (i32.const 26)) (i64.const -912735507121014844)) ;; flag_mask
(assert_return (invoke "sweep i32" (i32.const 27)) (i64.const -2238310413183053096)) ;; and_pattern
(assert_return (invoke "sweep i64" (i32.const 28)) (i64.const 2864160659620338489)) ;; or_run
(assert_return (invoke "sweep i32" (i32.const 29)) (i64.const -4178005760332877673)) ;; xor_constant
(assert_return (invoke "sweep i64" (i32.const 30)) (i64.const -7097762903167154252)) ;; and_not
(assert_return (invoke "sweep i32" (i32.const 31)) (i64.const -6651582028429750082)) ;; or_not
(assert_return (invoke "sweep i32" (i32.const 32)) (i64.const -3644264144223466722)) ;; xor_rotated
(assert_return (invoke "sweep i32" (i32.const 33)) (i64.const 4876957395158354764)) ;; not_xor
(assert_return (invoke "sweep i64" (i32.const 34)) (i64.const 46141084807446672)) ;; not_shifted
(assert_return (invoke "sweep i32" (i32.const 35)) (i64.const 4796832959662167192)) ;; extract_field
(assert_return (invoke "sweep i32" (i32.const 36)) (i64.const -1391617652166587641)) ;; extract_wide_field
(assert_return (invoke "sweep i32" (i32.const 37)) (i64.const -5425675571156936875)) ;; place_field
(assert_return (invoke "sweep i64" (i32.const 38)) (i64.const 3265242114474793822)) ;; mask_shifted
(assert_return (invoke "sweep i64" (i32.const 39)) (i64.const 945074732094421595)) ;; place_signed
(assert_return (invoke "sweep i64" (i32.const 40)) (i64.const 2778779560021868366)) ;; place_unsigned
(assert_return (invoke "sweep i32" (i32.const 41)) (i64.const 8422437635624764276)) ;; signed_field
(assert_return (invoke "sweep i64" (i32.const 42)) (i64.const 758899287626885892)) ;; signed_field_up
(assert_return (invoke "sweep i64" (i32.const 43)) (i64.const 2942703201405619041)) ;; shift_extended
(assert_return (invoke "sweep i32" (i32.const 44)) (i64.const -2387229226203420674)) ;; high_half
(assert_return (invoke "sweep i64" (i32.const 45)) (i64.const 8887756597657473141)) ;; rotate
(assert_return (invoke "sweep i32" (i32.const 46)) (i64.const 4785818298003011814)) ;; compare_negative
(assert_return (invoke "sweep i32" (i32.const 47)) (i64.const 5629927388589967353)) ;; compare_neighbour
(assert_return (invoke "sweep i32" (i32.const 48)) (i64.const -8597036573812795937)) ;; compare_highest
(assert_return (invoke "sweep i32" (i32.const 49)) (i64.const 6927775220783985739)) ;; compare_shifted
(assert_return (invoke "sweep i32" (i32.const 50)) (i64.const -8686727012634861201)) ;; compare_byte
(assert_return (invoke "sweep i32" (i32.const 51)) (i64.const 1488016605509491339)) ;; test_bits
(assert_return (invoke "sweep i32" (i32.const 52)) (i64.const -5016013690415745228)) ;; test_registers
(assert_return (invoke "sweep i64" (i32.const 53)) (i64.const 445699473016130345)) ;; branch_zero
(assert_return (invoke "sweep i64" (i32.const 54)) (i64.const -166213826621726387)) ;; branch_bit
(assert_return (invoke "sweep i32" (i32.const 55)) (i64.const -627246699764695784)) ;; branch_sign
(assert_return (invoke "sweep i32" (i32.const 56)) (i64.const -8305457411746114864)) ;; both
(assert_return (invoke "sweep i64" (i32.const 57)) (i64.const -5035785406758055514)) ;; either
(assert_return (invoke "sweep i32" (i32.const 58)) (i64.const -6015959782388590281)) ;; either_float
(assert_return (invoke "sweep i32" (i32.const 59)) (i64.const -4343797215131876513)) ;; positive_part
(assert_return (invoke "sweep i64" (i32.const 60)) (i64.const -8845523262897334793)) ;; positive_part_swapped
(assert_return (invoke "sweep i64" (i32.const 61)) (i64.const 6861391125384638121)) ;; keep_negative_part
(assert_return (invoke "sweep i32" (i32.const 62)) (i64.const 406952189176085326)) ;; add_field
(assert_return (invoke "sweep i64" (i32.const 63)) (i64.const 385235709706092463)) ;; xor_not_field
(assert_return (invoke "sweep i32" (i32.const 64)) (i64.const -3802129570917782763)) ;; keep_field_past_the_top
(assert_return (invoke "sweep i32" (i32.const 65)) (i64.const -7620703431191080213)) ;; both_floats
(assert_return (invoke "sweep i32" (i32.const 66)) (i64.const 9037146367283169066)) ;; branch_twice
(assert_return (invoke "sweep i32" (i32.const 67)) (i64.const -3996776408608251506)) ;; choose_one
(assert_return (invoke "sweep i64" (i32.const 68)) (i64.const -7474827003579278580)) ;; choose_ones
(assert_return (invoke "sweep i32" (i32.const 69)) (i64.const -1662430278417889381)) ;; choose_next
(assert_return (invoke "sweep i64" (i32.const 70)) (i64.const -1284212402028431743)) ;; absolute
(assert_return (invoke "sweep i64" (i32.const 71)) (i64.const -4681603907676137494)) ;; choose_twice
(assert_return (invoke "sweep f64" (i32.const 72)) (i64.const 8262316999839692257)) ;; choose_float
(assert_return (invoke "sweep v128" (i32.const 73)) (i64.const 695915634343213595)) ;; choose_vector
(assert_return (invoke "sweep f64" (i32.const 74)) (i64.const 2567427485036633633)) ;; float_constants
(assert_return (invoke "sweep f64" (i32.const 75)) (i64.const 4627473714944198479)) ;; single_constants
(assert_return (invoke "sweep i32" (i32.const 76)) (i64.const -8693632106214484641)) ;; few_cases
(assert_return (invoke "sweep i32" (i32.const 77)) (i64.const -782876379635906028)) ;; many_cases
(assert_return (invoke "sweep i32" (i32.const 78)) (i64.const -4327578794140585659)) ;; shared_base
(assert_return (invoke "sweep i64" (i32.const 79)) (i64.const -3480323672914238078)) ;; load_pair
(assert_return (invoke "sweep v128" (i32.const 80)) (i64.const -3570758647845590851)) ;; load_vector_pair
(assert_return (invoke "sweep i64" (i32.const 81)) (i64.const -3240058891376417610)) ;; keep_signed_loads
(assert_return (invoke "sweep i32" (i32.const 82)) (i64.const -7380323281373775277)) ;; odd_offset
(assert_return (invoke "sweep i32" (i32.const 83)) (i64.const -3597717584507885515)) ;; far_offset
(assert_return (invoke "sweep i32" (i32.const 84)) (i64.const -8789266765412140291)) ;; far_odd_offset
(assert_return (invoke "sweep i32" (i32.const 85)) (i64.const -2819309211375871551)) ;; scaled_index
(assert_return (invoke "sweep i32" (i32.const 86)) (i64.const -3707755118081454578)) ;; absolute_address
(assert_return (invoke "sweep i64" (i32.const 87)) (i64.const 7048561853109198187)) ;; store_pair
(assert_return (invoke "sweep i64" (i32.const 88)) (i64.const -835542030331804565)) ;; keep_rising_stores
(assert_return (invoke "sweep i64" (i32.const 89)) (i64.const -2567964327338887290)) ;; store_lane
(assert_return (invoke "sweep i32" (i32.const 90)) (i64.const -153328138545441884)) ;; global
(assert_return (invoke "sweep i32" (i32.const 91)) (i64.const -7728338512368972470)) ;; big_endian
(assert_return (invoke "sweep v128" (i32.const 92)) (i64.const -5031961655771547510)) ;; vector_bytes
(assert_return (invoke "sweep v128" (i32.const 93)) (i64.const -701980835333156069)) ;; vector_mask
(assert_return (invoke "sweep v128" (i32.const 94)) (i64.const -161357557158707384)) ;; vector_halves
(assert_return (invoke "sweep v128" (i32.const 95)) (i64.const 7730869734101375187)) ;; vector_words
(assert_return (invoke "sweep v128" (i32.const 96)) (i64.const -4964935949193610179)) ;; vector_singles
(assert_return (invoke "sweep v128" (i32.const 97)) (i64.const 3165312627682851866)) ;; vector_doubles
(assert_return (invoke "sweep v128" (i32.const 98)) (i64.const 8931229073951767820)) ;; vector_literal
(assert_return (invoke "sweep v128" (i32.const 99)) (i64.const -8754064376456528)) ;; vector_shifts
(assert_return (invoke "sweep v128" (i32.const 100)) (i64.const 4177630136903432742)) ;; multiply_accumulate
(assert_return (invoke "sweep v128" (i32.const 101)) (i64.const -5538458511129516521)) ;; widen_accumulate
(assert_return (invoke "sweep v128" (i32.const 102)) (i64.const -1692952813371606378)) ;; copy_lane
(assert_return (invoke "sweep v128" (i32.const 103)) (i64.const -7644013446361609736)) ;; spread_lane
(assert_return (invoke "sweep i32" (i32.const 104)) (i64.const -5719722474926455607)) ;; branch_all_true
(assert_return (invoke "sweep v128" (i32.const 105)) (i64.const 2938515654319812012)) ;; shuffle_zip
(assert_return (invoke "sweep v128" (i32.const 106)) (i64.const -6464982927466654767)) ;; shuffle_unzip
(assert_return (invoke "sweep v128" (i32.const 107)) (i64.const 1891426770345286846)) ;; shuffle_transpose_swapped
(assert_return (invoke "sweep v128" (i32.const 108)) (i64.const 1077181913424700634)) ;; shuffle_slide
(assert_return (invoke "sweep v128" (i32.const 109)) (i64.const -8295625956411362351)) ;; shuffle_duplicate
(assert_return (invoke "sweep v128" (i32.const 110)) (i64.const 7915782768892792826)) ;; shuffle_reverse
(assert_return (invoke "sweep v128" (i32.const 111)) (i64.const -2086083749141359869)) ;; shuffle_insert
(assert_return (invoke "sweep v128" (i32.const 112)) (i64.const -2466411865565685964)) ;; shuffle_table
(assert_return (invoke "sweep v128" (i32.const 113)) (i64.const 8695861728735127315)) ;; shuffle_table_pair
(assert_return (invoke "sweep v128" (i32.const 114)) (i64.const 4129004099853219695)) ;; shuffle_with_zero

;; A store that straddles the end of the memory writes nothing, and one before it is kept.
(module
  (memory 1)
  (func (export "store16") (param i32) (i32.store16 (local.get 0) (i32.const -1)))
  (func (export "store32") (param i32) (f32.store (local.get 0) (f32.const -1.1)))
  (func (export "store64") (param i32) (i64.store offset=1 (local.get 0) (i64.const -1)))
  (func (export "store128") (param i32) (v128.store (local.get 0) (v128.const i64x2 -1 -1)))
  (func (export "falling") (param i32 i64) (i64.store offset=16 (local.get 0) (local.get 1)) (i64.store offset=8 (local.get 0) (local.get 1)))
  (func (export "rising") (param i32 i64) (i64.store offset=8 (local.get 0) (local.get 1)) (i64.store offset=16 (local.get 0) (local.get 1)))
  (func (export "end") (result v128) (v128.load (i32.const 65520))))
(assert_trap (invoke "store16" (i32.const 65535)) "out of bounds memory access")
(assert_trap (invoke "store32" (i32.const 65533)) "out of bounds memory access")
(assert_trap (invoke "store64" (i32.const 65530)) "out of bounds memory access")
(assert_trap (invoke "store128" (i32.const 65528)) "out of bounds memory access")
(assert_trap (invoke "falling" (i32.const 65516) (i64.const -1)) "out of bounds memory access")
(assert_return (invoke "end") (v128.const i64x2 0 0))
(assert_trap (invoke "rising" (i32.const 65516) (i64.const -1)) "out of bounds memory access")
(assert_return (invoke "end") (v128.const i32x4 0 -1 -1 0))
