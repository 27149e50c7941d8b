;; Short-lived trees: a round builds and counts one of 32,767 nodes, while another stays alive.
(type $tree (struct (field $left (ref null $tree)) (field $right (ref null $tree))))
(global $kept (mut (ref null $tree)) (ref.null $tree))

(func $grow (param $depth i32) (result (ref $tree))
  (if (i32.eqz (local.get $depth)) (then (return (struct.new_default $tree))))
  (local.set $depth (i32.sub (local.get $depth) (i32.const 1)))
  (struct.new $tree (call $grow (local.get $depth)) (call $grow (local.get $depth))))

(func $count (param $t (ref null $tree)) (result i32)
  (if (ref.is_null (struct.get $tree $left (local.get $t))) (then (return (i32.const 1))))
  (i32.add (i32.const 1)
    (i32.add (call $count (struct.get $tree $left (local.get $t))) (call $count (struct.get $tree $right (local.get $t))))))

(func $round (result i32)
  (if (ref.is_null (global.get $kept)) (then (global.set $kept (call $grow (i32.const 15)))))
  (i32.add (call $count (call $grow (i32.const 14))) (ref.is_null (struct.get $tree $left (global.get $kept)))))
