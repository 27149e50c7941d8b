;; Uses every section and every feature. Tests damage it, and switch its features off.
(module $everything
  (rec
    (type $node (sub (struct (field (mut (ref null $node))) (field i8))))
    (type $leaf (sub final $node (struct (field (mut (ref null $node))) (field i8) (field f64)))))
  (type $bytes (array (mut i8)))
  (type $funcs (array (mut funcref)))
  (type $unary (func (param i32) (result i32)))
  (import "env" "f" (func $f (type $unary)))
  (import "env" "g" (global $g i32))
  (import "env" "memory" (memory $shared 1 2 shared))
  (import "env" "table" (table $plain 1 funcref))
  (import "env" "tag" (tag $imported))
  (memory $wide i64 1 (pagesize 1))
  (table $typed i64 2 (ref $unary) (ref.func $f))
  (tag $error (param i32))
  (global $count (mut i32) (i32.add (global.get $g) (i32.const 1)))
  (global $root (ref $node) (struct.new $node (ref.null none) (i32.const 7)))
  (export "control" (func $control))
  (export "table" (table $typed))
  (start $storage)
  (elem (i32.const 0) $f)
  (elem $items funcref (ref.func $control) (ref.null func))
  (data (memory $wide) (i64.const 0) "active")
  (data $text "passive")

  (func $control (type $unary)
    (block $a (block $b (br_table $a $b $a (local.get 0))))
    local.get 0
    local.get 0
    (@metadata.code.branch_hint "\00")
    if (type $unary) i32.extend8_s else (call_indirect (type $unary) (i32.const 0)) end
    (return_call_ref $unary (table.get $typed (i64.const 0))))

  (func $exceptions (result i32)
    (block $caught (result i32 exnref)
      (try_table (catch_ref $error $caught) (throw $error (i32.const 1)))
      try try nop delegate 0 catch $error drop catch_all rethrow 0 end
      unreachable)
    throw_ref)

  (func $objects (param $any anyref) (result (ref $leaf)) (local $array (ref $bytes))
    (local.set $array (array.new_data $bytes $text (i32.const 0) (i32.const 2)))
    (array.copy $bytes $bytes (local.get $array) (i32.const 0)
      (array.new_fixed $bytes 1 (i32.const 5)) (i32.const 0) (array.len (local.get $array)))
    (array.init_elem $funcs $items (array.new_default $funcs (i32.const 1)) (i32.const 0) (i32.const 0) (i32.const 1))
    (struct.set $node 0 (global.get $root) (struct.new_default $leaf))
    (drop (ref.i31 (struct.get_u $node 1 (global.get $root))))
    (drop (block (result (ref any)) (br_on_non_null 0 (local.get $any)) unreachable))
    (br_on_cast 0 anyref (ref $leaf) (any.convert_extern (extern.convert_any (local.get $any))))
    (ref.cast (ref $leaf)))

  (func $numbers (param $v v128) (result i64 i64)
    (v128.store8_lane 3 (i32.trunc_sat_f32_s (f32.const 1.5)) (i8x16.relaxed_swizzle (local.get $v) (v128.const i64x2 1 2)))
    (i64.mul_wide_u (i64.atomic.rmw.add (i32.const 0) (i64.const 1))
      (select (result i64) (i64.const -1) (memory.size $wide) (global.get $count))))

  (func $storage
    (memory.copy $wide $shared (i64.const 0) (i32.const 0) (i32.const 1))
    (memory.init $wide $text (i64.const 0) (i32.const 0) (i32.const 1))
    (table.init $plain $items (i32.const 0) (i32.const 0) (i32.const 1))
    (data.drop $text)))
