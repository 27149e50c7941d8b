;; optimize
(module
  (memory 1) (memory $wide i64 1) (memory $bytes 100 (pagesize 1)) (memory $shared 1 1 shared)
  (func (export "within the guard") (param i32) (result i32) (i32.load offset=8 (local.get 0)))
  (func (export "past the guard") (param i32) (result i32) (i32.load offset=0x10000000 (local.get 0)))
  (func (export "constant") (result i32) (i32.load offset=8 (i32.const 1024)))
  (func (export "64-bit") (param i64) (result i32) (i32.load $wide offset=8 (local.get 0)))
  (func (export "one-byte pages") (param i32) (result i32) (i32.load $bytes offset=8 (local.get 0)))
  (func (export "atomic") (param i32) (result i32) (i32.atomic.rmw16.add_u $shared (local.get 0) (i32.const 1)))
  (func (export "lane") (param i32 v128) (result v128) (v128.load16_lane 3 (local.get 0) (local.get 1)))
  (func (export "short copy") (param i32 i32) (memory.copy (local.get 0) (local.get 1) (i32.const 20)))
  (func (export "short fill") (param i32 i32) (memory.fill (local.get 0) (local.get 1) (i32.const 12)))
  (func (export "any copy") (param i32 i32 i32) (memory.copy (local.get 0) (local.get 1) (local.get 2))))
