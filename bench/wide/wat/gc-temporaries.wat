;; A round adds up 100,000 pairs, each of which a small function makes and its caller takes apart.
(type $pair (struct (field $low i32) (field $high i32)))
(func $split (param i32) (result (ref $pair))
  (struct.new $pair (i32.and (local.get 0) (i32.const 0xff)) (i32.shr_u (local.get 0) (i32.const 8))))

(func $round (result i32) (local $i i32) (local $sum i32) (local $pair (ref null $pair))
  (loop $next
    (local.set $pair (call $split (local.get $i)))
    (local.set $sum (i32.add (local.get $sum) (i32.mul (struct.get $pair $low (local.get $pair)) (struct.get $pair $high (local.get $pair)))))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100000))))
  (local.get $sum))
