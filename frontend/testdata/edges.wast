;; Cases that the spec suite leaves out, each at a boundary in the front end.

;; Short copies and fills write nothing when they trap, and may overlap.
(module
  (memory 1) (data (i32.const 0) "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGH")
  (func (export "copy40") (param i32 i32) (memory.copy (local.get 0) (local.get 1) (i32.const 40)))
  (func (export "copy3") (param i32 i32) (memory.copy (local.get 0) (local.get 1) (i32.const 3)))
  (func (export "fill13") (param i32 i32) (memory.fill (local.get 0) (local.get 1) (i32.const 13)))
  (func (export "fill128") (param i32) (memory.fill (local.get 0) (i32.const 0x1ab) (i32.const 128)))
  (func (export "at") (param i32) (result i32) (i32.load8_u (local.get 0))))
(assert_trap (invoke "copy40" (i32.const 65497) (i32.const 0)) "out of bounds memory access")
(assert_trap (invoke "copy40" (i32.const 0) (i32.const 65497)) "out of bounds memory access")
(assert_trap (invoke "copy40" (i32.const -8) (i32.const 1)) "out of bounds memory access")
(assert_trap (invoke "copy3" (i32.const 65534) (i32.const 0)) "out of bounds memory access")
(assert_trap (invoke "fill13" (i32.const 65524) (i32.const 1)) "out of bounds memory access")
(assert_trap (invoke "fill128" (i32.const 65409)) "out of bounds memory access")
(assert_return (invoke "at" (i32.const 0)) (i32.const 0x30))
(assert_return (invoke "at" (i32.const 65409)) (i32.const 0))
(assert_return (invoke "at" (i32.const 65497)) (i32.const 0))
(assert_return (invoke "at" (i32.const 65524)) (i32.const 0))
(assert_return (invoke "at" (i32.const 65534)) (i32.const 0))
(invoke "copy40" (i32.const 1) (i32.const 0))
(assert_return (invoke "at" (i32.const 17)) (i32.const 0x67))
(assert_return (invoke "at" (i32.const 40)) (i32.const 0x44))
(assert_return (invoke "at" (i32.const 41)) (i32.const 0x46))
(invoke "fill128" (i32.const 65408))
(invoke "fill13" (i32.const 65500) (i32.const 0x2cd))
(assert_return (invoke "at" (i32.const 65407)) (i32.const 0))
(assert_return (invoke "at" (i32.const 65499)) (i32.const 0xab))
(assert_return (invoke "at" (i32.const 65512)) (i32.const 0xcd))
(assert_return (invoke "at" (i32.const 65513)) (i32.const 0xab))

;; No sum of an index and an offset wraps into a 64-bit memory, or one of one-byte pages.
(module
  (memory i64 1) (memory $bytes i64 10 (pagesize 1))
  (func (export "near") (param i64) (result i32) (i32.load offset=16 (local.get 0)))
  (func (export "far") (param i64) (result i32) (i32.load offset=0xffff_ffff_ffff_fff0 (local.get 0)))
  (func (export "constant") (result i32) (i32.load offset=16 (i64.const -16)))
  (func (export "byte") (param i64) (result i32) (i32.load $bytes offset=4 (local.get 0)))
  (func (export "fill") (param i64 i64) (memory.fill (local.get 0) (i32.const 1) (local.get 1)))
  (func (export "short fill") (param i64) (memory.fill $bytes (local.get 0) (i32.const 1) (i64.const 9))))
(assert_return (invoke "near" (i64.const 65516)) (i32.const 0))
(assert_trap (invoke "near" (i64.const -16)) "out of bounds memory access")
(assert_trap (invoke "near" (i64.const 0xf_ffff_ffff)) "out of bounds memory access")
(assert_trap (invoke "near" (i64.const 0x10_0000_0000)) "out of bounds memory access")
(assert_trap (invoke "far" (i64.const 16)) "out of bounds memory access")
(assert_trap (invoke "constant") "out of bounds memory access")
(assert_return (invoke "byte" (i64.const 2)) (i32.const 0))
(assert_trap (invoke "byte" (i64.const 3)) "out of bounds memory access")
(assert_trap (invoke "byte" (i64.const -4)) "out of bounds memory access")
(assert_trap (invoke "fill" (i64.const 8) (i64.const -8)) "out of bounds memory access")
(assert_trap (invoke "fill" (i64.const -8) (i64.const 8)) "out of bounds memory access")
(assert_trap (invoke "short fill" (i64.const 2)) "out of bounds memory access")

;; Two imports may be one object, also when a callee writes it.
(module $provider
  (memory (export "m") 1) (global (export "g") (mut i32) (i32.const 0)) (table (export "t") 1 externref))
(register "provider")
(module
  (import "provider" "m" (memory $m1 1)) (import "provider" "m" (memory $m2 1))
  (import "provider" "g" (global $g1 (mut i32))) (import "provider" "g" (global $g2 (mut i32)))
  (import "provider" "t" (table $t1 1 externref)) (import "provider" "t" (table $t2 1 externref))
  (func $set (global.set $g2 (i32.const 3)))
  (func $indirectly (return_call $set))
  (func (export "memory") (result i32)
    (i32.store $m1 (i32.const 0) (i32.const 1)) (i32.store $m2 (i32.const 0) (i32.const 2)) (i32.load $m1 (i32.const 0)))
  (func (export "global") (result i32) (global.set $g1 (i32.const 1)) (call $indirectly) (global.get $g1))
  (func (export "table") (result i32)
    (drop (table.size $t1)) (drop (table.grow $t2 (ref.null extern) (i32.const 4))) (table.size $t1)))
(assert_return (invoke "memory") (i32.const 2))
(assert_return (invoke "global") (i32.const 3))
(assert_return (invoke "table") (i32.const 5))

;; Tail calls between modules use no stack, even through a constant table, and the
;; first caller gets its own memory back.
(module $bouncer
  (type $t (func (param i32) (result i32)))
  (memory 1) (table (export "table") 1 funcref)
  (func (export "bounce") (type $t)
    (if (i32.eqz (local.get 0)) (then (return (i32.const 0))))
    (return_call_indirect (type $t) (i32.sub (local.get 0) (i32.const 1)) (i32.const 0))))
(register "bouncer")
(module
  (type $t (func (param i32) (result i32)))
  (import "bouncer" "bounce" (func $bounce (type $t)))
  (import "bouncer" "table" (table $theirs 1 funcref))
  (table $constant funcref (elem $bounce)) (elem (table $theirs) (i32.const 0) func $back)
  (memory 1) (data (i32.const 0) "\07")
  (func $back (type $t) (return_call_indirect $constant (type $t) (local.get 0) (i32.load (i32.const 4))))
  (func (export "run") (result i32) (i32.load (call $back (i32.const 3_000_000)))))
(assert_return (invoke "run") (i32.const 7))

;; An inlined callee's locals start at zero each time, and what it throws is caught.
(module
  (tag $e (param i32))
  (func $next (result i32) (local i32) (local.tee 0 (i32.add (local.get 0) (i32.const 1))))
  (func $fail (param i32) (throw $e (local.get 0)))
  (func (export "count") (param i32) (result i32) (local i32)
    (loop (local.set 1 (i32.add (local.get 1) (call $next))) (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
    (local.get 1))
  (func (export "catch") (result i32) (local i32)
    (block (result i32)
      (try_table (catch $e 0) (local.set 0 (i32.const 10)) (call $fail (i32.const 5)) (local.set 0 (i32.const 20)))
      (unreachable))
    (i32.add (local.get 0))))
(assert_return (invoke "count" (i32.const 5)) (i32.const 5))
(assert_return (invoke "catch") (i32.const 15))

;; A threaded jump may take the default case, leave the loop, or pass under a value.
(module
  (func (export "dispatch") (param $pc i32) (result i32) (local $trace i32)
    (i32.const 1000)
    (block $out
      (loop $next
        (block (block (block (br_table 0 1 $out 2 (local.get $pc)))
          (local.set $trace (i32.add (local.get $trace) (i32.const 1))) (local.set $pc (i32.const -1)) (br $next))
          (local.set $trace (i32.add (local.get $trace) (i32.const 10))) (local.set $pc (i32.const 2)) (br $next))
        (local.set $trace (i32.add (local.get $trace) (i32.const 100))) (local.set $pc (i32.const 1)) (br $next)))
    (i32.add (local.get $trace)) (i32.add (local.get $pc))))
(assert_return (invoke "dispatch" (i32.const 0)) (i32.const 1113))
(assert_return (invoke "dispatch" (i32.const 1)) (i32.const 1012))
(assert_return (invoke "dispatch" (i32.const 9)) (i32.const 1112))

;; Casts past the fixed display, large structs, and references past the registers.
(module
  (type $0 (sub (struct))) (type $1 (sub $0 (struct))) (type $2 (sub $1 (struct))) (type $3 (sub $2 (struct)))
  (type $4 (sub $3 (struct))) (type $5 (sub $4 (struct))) (type $6 (sub $5 (struct))) (type $7 (sub $6 (struct)))
  (type $8 (sub $7 (struct))) (type $9 (sub $8 (struct))) (type $10 (sub $9 (struct)))
  (type $box (struct (field i32)))
  (type $boxes (array (mut (ref null $box))))
  (type $large (struct (field anyref anyref anyref anyref anyref anyref anyref anyref anyref anyref anyref anyref
    anyref anyref anyref anyref anyref anyref anyref anyref anyref anyref anyref anyref
    anyref anyref anyref anyref anyref anyref anyref anyref (mut i32) anyref)))
  (func $is9 (param anyref) (result i32) (ref.test (ref $9) (local.get 0)))
  (func (export "deep") (result i32 i32 i32 i32)
    (call $is9 (struct.new $0)) (call $is9 (struct.new $8)) (call $is9 (struct.new $9)) (call $is9 (struct.new $10)))
  (func (export "large") (result i32 i32) (local (ref $large))
    (local.set 0 (struct.new_default $large))
    (struct.get $large 32 (local.get 0)) (ref.is_null (struct.get $large 33 (local.get 0))))
  (func $tenth (param i32 i32 i32 i32 i32 i32 i32 i32 (ref $box) (ref $box)) (result i32)
    (drop (array.new $boxes (local.get 8) (i32.const 100)))
    (return_call $unbox (array.get $boxes (array.new $boxes (local.get 9) (i32.const 100)) (i32.const 99))))
  (func $unbox (param (ref null $box)) (result i32) (struct.get $box 0 (local.get 0)))
  (func (export "tenth") (result i32)
    (call $tenth (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0)
      (struct.new $box (i32.const 9)) (struct.new $box (i32.const 10)))))
(assert_return (invoke "deep") (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 1))
(assert_return (invoke "large") (i32.const 0) (i32.const 1))
(assert_return (invoke "tenth") (i32.const 10))
