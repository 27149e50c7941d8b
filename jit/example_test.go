package jit_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/wrun-project/wrun/jit"
)

func Example() {
	ctx := context.Background()
	module := must(jit.Compile(assemble(`(module
		(func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1))))`)))
	defer module.Close()
	instance := must(module.Instantiate(ctx, nil))
	defer instance.Close()

	add := must(jit.Export2[int32, int32, int32](instance, "add"))
	fmt.Println(add(ctx, 40, 2))
	// Output: 42 <nil>
}

func ExampleHost2() {
	type tenant struct{ name string }
	log := jit.Host2(func(c *jit.Caller, offset, length uint32) (jit.Void, error) {
		message, err := c.Memory().ReadString(uint64(offset), uint64(length))
		if err == nil {
			fmt.Println(jit.State[*tenant](c).name, "says", message)
		}
		return jit.Void{}, err
	})
	module := must(jit.Compile(assemble(`(module
		(import "env" "log" (func $log (param i32 i32)))
		(memory 1) (data (i32.const 8) "hello")
		(func (export "_initialize") (call $log (i32.const 8) (i32.const 5))))`)))
	defer module.Close()

	linked := must(module.Link(jit.Imports{"env": {"log": log}}))
	for _, name := range []string{"north", "south"} {
		must(linked.Instantiate(context.Background(), jit.WithState(&tenant{name}))).Close()
	}
	// Output:
	// north says hello
	// south says hello
}

func ExampleTrap() {
	ctx := context.Background()
	module := must(jit.Compile(assemble(`(module
		(func $divide (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0)))
		(func $main (export "main") (param i32) (result i32) (call $divide (local.get 0))))`)))
	defer module.Close()
	instance := must(module.Instantiate(ctx, nil))
	defer instance.Close()

	_, err := instance.Call(ctx, "main", jit.I32(0))
	if trap, ok := errors.AsType[*jit.Trap](err); ok {
		fmt.Println(trap.Kind, "in", trap.Frames[0].Name, "from", trap.Frames[1].Name)
	}
	// Output: integer divide by zero in divide from main
}

func ExamplePool() {
	ctx := context.Background()
	module := must(jit.Compile(assemble(`(module
		(global $n (mut i32) (i32.const 0))
		(func (export "_initialize") (global.set $n (i32.const 100)))
		(func (export "next") (result i32)
			(global.set $n (i32.add (global.get $n) (i32.const 1))) (global.get $n)))`)))
	defer module.Close()
	original := must(module.Instantiate(ctx, nil))
	snapshot := must(original.Snapshot())
	defer snapshot.Close()
	original.Close()

	pool := jit.NewPool(snapshot, 8)
	for range 2 {
		instance := must(pool.Get(ctx))
		fmt.Println(instance.Call(ctx, "next"))
		instance.Close()
	}
	// Output:
	// [101] <nil>
	// [101] <nil>
}
