;; A large live heap: 262,144 accounts, each in a cycle with a record that owns an array.
;; A round gives 10,000 of them new records, so old objects keep pointing to new ones.
(type $amounts (array (mut i32)))
(rec
  (type $account (struct (field $latest (mut (ref null $record))) (field $balance (mut i32))))
  (type $record (struct (field $owner (ref $account)) (field $amounts (ref $amounts)))))
(type $accounts (array (mut (ref null $account))))
(global $accounts (mut (ref null $accounts)) (ref.null $accounts))

(func $post (param $a (ref $account)) (param $amount i32)
  (struct.set $account $latest (local.get $a)
    (struct.new $record (local.get $a)
      (array.new $amounts (local.get $amount) (i32.add (i32.and (local.get $amount) (i32.const 15)) (i32.const 1))))))

(func $open (local $i i32) (local $a (ref $account))
  (global.set $accounts (array.new_default $accounts (i32.const 0x40000)))
  (loop $next
    (call $post (local.tee $a (struct.new_default $account)) (call $random))
    (array.set $accounts (global.get $accounts) (local.get $i) (local.get $a))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 0x40000)))))

(func $round (result i32) (local $i i32) (local $a (ref $account)) (local $sum i32)
  (if (ref.is_null (global.get $accounts)) (then (call $open)))
  (loop $next
    (local.set $a (ref.as_non_null (array.get $accounts (global.get $accounts) (i32.shr_u (call $random) (i32.const 6)))))
    (struct.set $account $balance (local.get $a)
      (i32.add (struct.get $account $balance (local.get $a))
        (array.get $amounts (struct.get $record $amounts (struct.get $account $latest (local.get $a))) (i32.const 0))))
    (local.set $sum (i32.add (local.get $sum) (struct.get $account $balance (local.get $a))))
    (call $post (local.get $a) (call $random))
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 10000))))
  (local.get $sum))
