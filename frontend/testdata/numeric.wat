;; optimize nans
(module
  (func (export "division") (param i32 i32) (result i32 i32 i32)
    (i32.div_s (local.get 0) (local.get 1))
    (i32.div_s (local.get 0) (i32.const 7))
    (i32.div_s (local.get 0) (i32.const -1)))
  (func (export "truncation") (param f64) (result i32) (i32.trunc_f64_u (local.get 0)))
  (func (export "arithmetic makes NaNs canonical, and negation does not") (param f32) (result f32)
    (f32.neg (f32.sqrt (local.get 0))))
  (func (export "lanes") (param v128) (result v128) (f32x4.sqrt (local.get 0)))
  (func (export "add128") (param i64 i64 i64 i64) (result i64 i64)
    (i64.add128 (local.get 0) (local.get 1) (local.get 2) (local.get 3))))
