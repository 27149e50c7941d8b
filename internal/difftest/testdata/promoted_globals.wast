;; Globals that a dispatch loop keeps in registers. Each needs one phi at a merge:
;; hundreds of copies would stall the allocation checker.
(module
  (import "spectest" "print_f32" (func $print (param f32)))
  (type $box (struct (field (mut i32))))
  (type $bytes (array (mut i8)))
  (memory 1)
  (data $data "abcd")
  (global $sp (mut i32) (i32.const 64))
  (global $hash (mut i64) (i64.const 0))
  (global $calls (mut i32) (i32.const 4))
  (global $box (mut (ref null $box)) (struct.new_default $box))
  (global $float (mut f32) (f32.const 0))
  (global $address (mut i32) (i32.const 0))
  (func (export "run") (param $pc i32) (result i32) (local $sp i32) (local $x i32) (local $h i64) (local $steps i32)
    (local.set $sp (global.get $sp))
    (block (loop $top (block $6 (block $5 (block $4 (block $3 (block $2 (block $1 (block $0
      (br_table $0 $1 $2 $2 $3 $4 $5 $6 (local.get $pc)))
      (local.set $h (i64.extend_i32_s (global.get $sp)))
      (if (global.get $calls) (then
        (global.set $calls (i32.sub (global.get $calls) (i32.const 1)))
        (call $print (global.get $float))))
      (i64.store (local.tee $x (global.get $address)) (i64.const 0))
      (drop (array.new $bytes (struct.get $box 0 (global.get $box)) (i32.const 4)))
      (if (i32.le_u (local.tee $steps (i32.add (local.get $steps) (i32.const 1))) (i32.const 10))
        (then (local.set $pc (i32.const 0)) (br $top))))
      (local.set $h (i64.add (i64.mul (local.get $h) (i64.const 31)) (i64.extend_i32_s (global.get $sp))))
      (if (local.get $x) (then (local.set $pc (i32.const 7)) (br $top))))
      (local.set $h (i64.extend_i32_s (global.get $sp)))
      (call $print (global.get $float))
      (local.set $pc (i32.const 8)) (br $top))))
      (array.init_data $bytes $data (array.new_default $bytes (i32.const 4)) (i32.const 0) (i32.const 3) (i32.const 1))
      (if (i32.le_u (local.tee $steps (i32.add (local.get $steps) (i32.const 1))) (i32.const 10))
        (then (local.set $pc (i32.const 0)) (br $top)))
      (local.set $h (i64.extend_i32_s (i32.load16_u (i32.const 10)))))
      (i32.store8 (i32.const 4) (i32.const 0))))
    (global.set $hash (i64.add (global.get $hash) (local.get $h)))
    (i32.wrap_i64 (global.get $hash))))

(assert_return (invoke "run" (i32.const 0)) (i32.const 64))
(assert_return (invoke "run" (i32.const 5)) (i32.const 128))

;; The first round narrows a load and removes the call. Only the second, which the box
;; brings about, promotes the global, and meets it at two widths.
(module
  (type $box (struct (field i32)))
  (global $wide (mut i64) (i64.const 0x500000007))
  (func $far (call $far))
  (func (export "widths") (param $n i32) (result i64) (local $sum i64) (local $zero i32)
    (local.set $zero (struct.get $box 0 (struct.new $box (i32.const 0))))
    (loop $again
      (if (i32.eqz (local.get $zero)) (then) (else (call $far)))
      (local.set $sum (i64.add (local.get $sum)
        (if (result i64) (i32.and (local.get $n) (i32.const 1))
          (then (global.get $wide))
          (else (i64.extend_i32_u (i32.popcnt (i32.wrap_i64 (global.get $wide))))))))
      (global.set $wide (i64.add (local.get $sum) (i64.const 0x100000000)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $sum)))

(assert_return (invoke "widths" (i32.const 4)) (i64.const 0x300000010))
