;; optimize
(module
  (import "host" "f" (func $f (result i32)))
  (tag $e (param i32))
  (func (export "try_table") (result i32)
    (try_table (result i32) (catch $e 0) (call $f)))
  (func (export "an inner try passes the exception on without the runtime") (result i32)
    try (result i32)
      try (result i32) (call $f) catch $e end
    catch_all (i32.const -1) end)
  (func (export "a handler that nothing reaches is left out") (result i32)
    try (result i32) (i32.const 1) catch_all (i32.const 2) end))
