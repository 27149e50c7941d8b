;; A round makes 100,000 calls through a table, all but one in 1,024 of them to one function.
(type $step (func (param i32) (result i32)))
(table $steps funcref (elem $add $turn))
(func $add (type $step) (i32.add (i32.xor (local.get 0) (i32.const 0x55)) (i32.const 7)))
(func $turn (type $step) (i32.rotl (local.get 0) (i32.const 5)))

(func $round (result i32) (local $i i32) (local $x i32)
  (loop $next
    (local.set $x (call_indirect $steps (type $step) (local.get $x) (i32.eqz (i32.and (local.get $i) (i32.const 1023)))))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100000))))
  (local.get $x))
