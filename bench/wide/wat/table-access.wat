;; A round reads, writes and tests 100,000 elements of a table.
(table $t 1024 funcref)
(elem (table $t) (i32.const 0) func $round $random $rounds)

(func $round (result i32) (local $i i32) (local $moved funcref) (local $nulls i32)
  (loop $next
    (local.set $moved (table.get $t (i32.and (local.get $i) (i32.const 1023))))
    (table.set $t (i32.and (i32.mul (local.get $i) (i32.const 5)) (i32.const 1023)) (local.get $moved))
    (local.set $nulls (i32.add (local.get $nulls) (ref.is_null (local.get $moved))))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100000))))
  (local.get $nulls))
