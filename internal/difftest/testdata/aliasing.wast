;; Addresses and imports that look distinct but are not, and the reverse.
(module
  (memory (export "memory") 1)
  (global (export "global") (mut i32) (i32.const 0)))
(register "provider")

(module
  (import "provider" "memory" (memory $a 1))
  (import "provider" "memory" (memory $b 1))
  (import "provider" "global" (global $x (mut i32)))
  (import "provider" "global" (global $y (mut i32)))
  (func (export "memories") (result i32)
    (i32.store $a (i32.const 0) (i32.const 1))
    (i32.store $b (i32.const 0) (i32.const 2))
    (i32.load $a (i32.const 0)))
  (func (export "globals") (result i32)
    (global.set $x (i32.const 1))
    (global.set $y (i32.const 2))
    (global.get $x))
  ;; The sum wraps, and the offset does not.
  (func (export "wrap") (param $p i32) (result i32)
    (i32.store (i32.add (local.get $p) (i32.const 8)) (i32.const 7))
    (i32.load offset=8 (local.get $p))))

(assert_return (invoke "memories") (i32.const 2))
(assert_return (invoke "globals") (i32.const 2))
(assert_return (invoke "wrap" (i32.const 4)) (i32.const 7))
(assert_trap (invoke "wrap" (i32.const -4)) "out of bounds memory access")
