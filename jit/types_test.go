package jit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// uniqueStruct spells a number in its fields, so that no other module has the type.
func uniqueStruct(name string, n int) string {
	fields := strings.NewReplacer("0", " i32", "1", " f64").Replace(fmt.Sprintf("%b", n))
	return fmt.Sprintf("(type %s (sub (struct (field i64 i16%s))))", name, fields)
}

// expireTypes returns once the types that were dropped have expired, and others have taken their place.
func expireTypes(t *testing.T, round int) {
	witness := must(wasm.Decode(assemble("(module "+uniqueStruct("$t", 1<<20+round)+")"), wasm.AllFeatures)).Types[0].ID
	eventually(t, "a dropped type expired", witness.Expired)
	var types strings.Builder
	for n := range 5000 {
		types.WriteString(uniqueStruct("", 1<<21+round<<13+n))
	}
	compile(t, "(module "+types.String()+")")
}

func TestTypesLastWhileAnythingHasThem(t *testing.T) {
	maker := func(n int) string {
		return `(module ` + uniqueStruct("$t", n) + `(tag (export "tag") (param (ref null $t)))
			(global (export "global") (ref null $t) (ref.null $t))
			(func (export "new") (result anyref) (struct.new_default $t))
			(func (export "test") (param anyref) (result i32) (ref.test (ref $t) (local.get 0))))`
	}
	once := func(source string, use func(*jit.Instance)) {
		module := must(jit.Compile(assemble(source)))
		defer module.Close()
		instance := must(module.Instantiate(t.Context(), nil))
		defer instance.Close()
		use(instance)
	}
	var tag *jit.Tag
	var global *jit.Global
	var stale wasm.ValType
	once(maker(1001), func(i *jit.Instance) { tag = must(i.Tag("tag")) })
	once(maker(1002), func(i *jit.Instance) { global = must(jit.NewGlobal(must(i.Global("global")).Type(), jit.Null())) })
	once(maker(1003), func(i *jit.Instance) { stale = must(i.Global("global")).Type().Type })
	live := run(t, maker(1004), nil)
	object := call(t, live, "new")[0]
	eventually(t, "an unused type expired", stale.Heap().ID().Expired)
	expireTypes(t, 0)
	expireTypes(t, 1)

	run(t, `(module `+uniqueStruct("$t", 1001)+`(import "env" "tag" (tag (param (ref null $t)))))`, jit.Namespace{"tag": tag})
	run(t, `(module `+uniqueStruct("$t", 1002)+`(import "env" "global" (global (ref null $t))))`, jit.Namespace{"global": global})
	wantI32(t, 1, live, "test", object)
	if object.Matches(stale) || !jit.Null().Matches(stale) {
		t.Errorf("%v has an instance, or no null", stale)
	}
}
