;; Virtual calls with casts, as compilers of object-oriented languages emit them: a round builds
;; an expression tree and evaluates it 100 times, boxing every result.
(rec
  (type $evaluate (func (param (ref $node) i32) (result anyref)))
  (type $class (struct (field $evaluate (ref $evaluate))))
  (type $node (sub (struct (field $class (ref $class))))))
(type $leaf (sub $node (struct (field (ref $class)) (field $value i32))))
(type $pair (sub $node (struct (field (ref $class)) (field $left (ref $node)) (field $right (ref $node)))))
(type $box (struct (field i32)))

(global $leaf (ref $class) (struct.new $class (ref.func $evaluate_leaf)))
(global $sum (ref $class) (struct.new $class (ref.func $evaluate_sum)))
(global $product (ref $class) (struct.new $class (ref.func $evaluate_product)))

(func $value_of (param $n (ref $node)) (param $x i32) (result i32)
  (i31.get_u
    (block $small (result (ref i31))
      (call_ref $evaluate (local.get $n) (local.get $x) (struct.get $class $evaluate (struct.get $node $class (local.get $n))))
      (br_on_cast $small anyref (ref i31))
      (return (struct.get $box 0 (ref.cast (ref $box)))))))

(func $evaluate_leaf (type $evaluate)
  (ref.i31 (i32.xor (local.get 1) (struct.get $leaf $value (ref.cast (ref $leaf) (local.get 0))))))

(func $operands (param $n (ref $node)) (param $x i32) (result i32 i32) (local $this (ref $pair))
  (call $value_of (struct.get $pair $left (local.tee $this (ref.cast (ref $pair) (local.get $n)))) (local.get $x))
  (call $value_of (struct.get $pair $right (local.get $this)) (local.get $x)))

(func $evaluate_sum (type $evaluate) (struct.new $box (i32.add (call $operands (local.get 0) (local.get 1)))))
(func $evaluate_product (type $evaluate) (struct.new $box (i32.mul (call $operands (local.get 0) (local.get 1)))))

(func $grow (param $depth i32) (result (ref $node))
  (if (i32.eqz (local.get $depth)) (then (return (struct.new $leaf (global.get $leaf) (call $random)))))
  (local.set $depth (i32.sub (local.get $depth) (i32.const 1)))
  (struct.new $pair
    (select (result (ref $class)) (global.get $sum) (global.get $product) (i32.and (call $random) (i32.const 0x3000)))
    (call $grow (local.get $depth))
    (call $grow (local.get $depth))))

(func $round (result i32) (local $tree (ref $node)) (local $x i32) (local $total i32)
  (local.set $tree (call $grow (i32.const 9)))
  (loop $next
    (local.set $total (i32.add (local.get $total) (call $value_of (local.get $tree) (local.get $x))))
    (br_if $next (i32.lt_u (local.tee $x (i32.add (local.get $x) (i32.const 1))) (i32.const 100))))
  (local.get $total))
