;; Opens a file and repeats one step, which workloads.go fills in. Any failure traps.
(module
  (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_filestat_get" (func $stat (param i32 i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_filestat_get" (func $fstat (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "\00\10\00\00") ;; an iovec's address, before its length and the result
  (data (i32.const 64) "a/b/file")

  (func $ok (param i32) (if (local.get 0) (then unreachable)))
  (func $moved (param $errno i32) (param $size i32)
    (call $ok (i32.or (local.get $errno) (i32.ne (i32.load (i32.const 8)) (local.get $size)))))

  (func $move_to (param $fd i32) (param $size i32)
    (i32.store (i32.const 4) (local.get $size))
    (call $moved (call $write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8)) (local.get $size)))
  (func $move_from (param $fd i32) (param $size i32)
    (i32.store (i32.const 4) (local.get $size))
    (call $moved (call $read (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8)) (local.get $size)))
  (func $stat_path (param $path i32) (param $length i32)
    (call $ok (call $stat (i32.const 3) (i32.const 1) (local.get $path) (local.get $length) (i32.const 128))))
  ;; The rights are to read, write and stat.
  (func $open_path (param $path i32) (param $length i32) (result i32)
    (call $ok (call $open (i32.const 3) (i32.const 1) (local.get $path) (local.get $length)
      (i32.const 0) (i64.const 0x200042) (i64.const 0) (i32.const 0) (i32.const 8)))
    (i32.load (i32.const 8)))

  (func (export "_start") (local $file i32) (local $i i32)
    (local.set $file (call $open_path (i32.const 68) (i32.const 4)))
    (loop
      STEP
      (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const STEPS))))))
