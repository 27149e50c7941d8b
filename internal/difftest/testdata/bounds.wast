;; Where the length is known, rules narrow an explicit check to the guest's 32-bit sum.
;; That sum may wrap, so the first check says nothing of the second.
(module
  (memory i64 100 200 (pagesize 1))
  (func (export "narrowed") (param $y i32) (result i32)
    (if (i64.ne (memory.size) (i64.const 100)) (then (unreachable)))
    (i32.add
      (i32.load8_u (i64.sub (i64.extend_i32_u (i32.add (local.get $y) (i32.const 8))) (i64.const 1)))
      (i32.load8_u (i64.sub (i64.extend_i32_u (i32.add (local.get $y) (i32.const 2))) (i64.const 1))))))

(assert_return (invoke "narrowed" (i32.const 92)) (i32.const 0))
(assert_trap (invoke "narrowed" (i32.const 93)) "out of bounds memory access")
(assert_trap (invoke "narrowed" (i32.const -4)) "out of bounds memory access")
