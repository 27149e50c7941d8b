;; A round throws 100 exceptions through 32 frames. Every fourth frame cleans up and throws again.
(tag $failure (param i32))
(global $cleanups (mut i32) (i32.const 0))
(table $levels funcref (elem $guard $pass $pass $pass))

(func $descend (param $depth i32) (result i32)
  (if (i32.eqz (local.get $depth)) (then (throw $failure (global.get $cleanups))))
  (call_indirect $levels (param i32) (result i32)
    (i32.sub (local.get $depth) (i32.const 1)) (i32.and (local.get $depth) (i32.const 3))))

(func $pass (param i32) (result i32) (i32.add (call $descend (local.get 0)) (i32.const 1)))

(func $guard (param i32) (result i32)
  (block $cleanup (result exnref)
    (try_table (catch_all_ref $cleanup) (return (call $descend (local.get 0))))
    (unreachable))
  (global.set $cleanups (i32.add (global.get $cleanups) (i32.const 1)))
  (throw_ref))

(func $round (result i32) (local $i i32) (local $sum i32)
  (loop $next
    (block $caught (result i32)
      (try_table (result i32) (catch $failure $caught) (call $descend (i32.const 32))))
    (local.set $sum (i32.add (local.get $sum)))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100))))
  (local.get $sum))
