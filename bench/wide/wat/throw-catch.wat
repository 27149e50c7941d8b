;; A round throws 1,000 exceptions, each caught by the thrower's caller.
(tag $failure (param i32))
(func $fail (param i32) (throw $failure (local.get 0)))

(func $round (result i32) (local $i i32) (local $sum i32)
  (loop $next
    (block $caught (result i32)
      (try_table (catch $failure $caught) (call $fail (local.get $i)))
      (unreachable))
    (local.set $sum (i32.add (local.get $sum)))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 1000))))
  (local.get $sum))
