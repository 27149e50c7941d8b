;; A round grows a table by 100 single elements. After each it fills, copies and initializes short ranges.
(table $t 1024 funcref)
(elem $functions func $round $random $rounds $round)

(func $round (result i32) (local $i i32) (local $nulls i32)
  (loop $next
    (drop (table.grow $t (ref.func $random) (i32.const 1)))
    (table.fill $t (local.get $i) (ref.null func) (i32.const 16))
    (table.init $t $functions (i32.add (local.get $i) (i32.const 8)) (i32.const 0) (i32.const 4))
    (table.copy $t $t (i32.shl (local.get $i) (i32.const 2)) (local.get $i) (i32.const 32))
    (local.set $nulls (i32.add (local.get $nulls) (ref.is_null (table.get $t (local.get $i)))))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100))))
  (i32.add (local.get $nulls) (table.size $t)))
