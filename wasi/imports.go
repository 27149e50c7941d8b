package wasi

import (
	"errors"
	"maps"
	"sync"

	"github.com/wrun-project/wrun/jit"
)

// ModuleName is the module that guests import WASI preview 1 from.
const ModuleName = "wasi_snapshot_preview1"

// Imports returns WASI preview 1 in a new map, to which a host may add its own imports.
// Each instance that is linked with it needs a [System], given by jit.WithState.
func Imports() jit.Imports { return jit.Imports{ModuleName: maps.Clone(namespace())} }

var namespace = sync.OnceValue(func() jit.Namespace {
	functions := preview1()
	all := make(jit.Namespace, len(functions)+1)
	for i := range functions {
		all[functions[i].name] = functions[i].bind()
	}
	// proc_exit alone has no result.
	exit := &function{"proc_exit", procExit, []param{u32("status")}}
	all[exit.name] = jit.Host1(func(caller *jit.Caller, status uint32) (jit.Void, error) {
		_, err := exit.enter(caller, uint64(status))
		return jit.Void{}, err
	})
	return all
})

var errNoSystem = errors.New("wasi: the instance has no System: instantiate it with jit.WithState(system)")

func (f *function) enter(caller *jit.Caller, slots ...uint64) (uint32, error) {
	s := jit.State[*System](caller)
	if s == nil {
		return 0, errNoSystem
	}
	result, err := s.invoke(caller.Context(), f, caller.UnsafeBytes(), slots)
	return uint32(result), err
}

// bind makes a typed host function, which unlike a dynamic one allocates nothing when called.
func (f *function) bind() *jit.HostFunc {
	shape := ""
	for _, p := range f.params {
		switch {
		case p.kind == kindU64:
			shape += "L"
		case p.slots() == 2:
			shape += "ii"
		default:
			shape += "i"
		}
	}
	return binders[shape](f)
}

// binders is indexed by the Wasm parameters: i for an i32, L for an i64.
var binders = map[string]func(*function) *jit.HostFunc{
	"":          bind0,
	"i":         bind1[uint32],
	"ii":        bind2[uint32, uint32],
	"iL":        bind2[uint32, uint64],
	"iii":       bind3[uint32, uint32, uint32],
	"iLi":       bind3[uint32, uint64, uint32],
	"iLL":       bind3[uint32, uint64, uint64],
	"iiii":      bind4[uint32, uint32, uint32, uint32],
	"iLii":      bind4[uint32, uint64, uint32, uint32],
	"iLLi":      bind4[uint32, uint64, uint64, uint32],
	"iiiii":     bind5[uint32, uint32, uint32, uint32, uint32],
	"iiiLi":     bind5[uint32, uint32, uint32, uint64, uint32],
	"iiiiii":    bind6[uint32, uint32, uint32, uint32, uint32, uint32],
	"iiiiiii":   bind7[uint32, uint32, uint32, uint32, uint32, uint32, uint32],
	"iiiiLLi":   bind7[uint32, uint32, uint32, uint32, uint64, uint64, uint32],
	"iiiiiLLii": bind9[uint32, uint32, uint32, uint32, uint32, uint64, uint64, uint32, uint32],
}

type slot interface{ uint32 | uint64 }

func bind0(fn *function) *jit.HostFunc {
	return jit.Host0(func(caller *jit.Caller) (uint32, error) { return fn.enter(caller) })
}

func bind1[A slot](fn *function) *jit.HostFunc {
	return jit.Host1(func(caller *jit.Caller, a A) (uint32, error) {
		return fn.enter(caller, uint64(a))
	})
}

func bind2[A, B slot](fn *function) *jit.HostFunc {
	return jit.Host2(func(caller *jit.Caller, a A, b B) (uint32, error) {
		return fn.enter(caller, uint64(a), uint64(b))
	})
}

func bind3[A, B, C slot](fn *function) *jit.HostFunc {
	return jit.Host3(func(caller *jit.Caller, a A, b B, c C) (uint32, error) {
		return fn.enter(caller, uint64(a), uint64(b), uint64(c))
	})
}

func bind4[A, B, C, D slot](fn *function) *jit.HostFunc {
	return jit.Host4(func(caller *jit.Caller, a A, b B, c C, d D) (uint32, error) {
		return fn.enter(caller, uint64(a), uint64(b), uint64(c), uint64(d))
	})
}

func bind5[A, B, C, D, E slot](fn *function) *jit.HostFunc {
	return jit.Host5(func(caller *jit.Caller, a A, b B, c C, d D, e E) (uint32, error) {
		return fn.enter(caller, uint64(a), uint64(b), uint64(c), uint64(d), uint64(e))
	})
}

func bind6[A, B, C, D, E, F slot](fn *function) *jit.HostFunc {
	return jit.Host6(func(caller *jit.Caller, a A, b B, c C, d D, e E, f F) (uint32, error) {
		return fn.enter(caller, uint64(a), uint64(b), uint64(c), uint64(d), uint64(e), uint64(f))
	})
}

func bind7[A, B, C, D, E, F, G slot](fn *function) *jit.HostFunc {
	return jit.Host7(func(caller *jit.Caller, a A, b B, c C, d D, e E, f F, g G) (uint32, error) {
		return fn.enter(caller, uint64(a), uint64(b), uint64(c), uint64(d), uint64(e), uint64(f), uint64(g))
	})
}

func bind9[A, B, C, D, E, F, G, H, I slot](fn *function) *jit.HostFunc {
	return jit.Host9(func(caller *jit.Caller, a A, b B, c C, d D, e E, f F, g G, h H, i I) (uint32, error) {
		return fn.enter(caller, uint64(a), uint64(b), uint64(c), uint64(d), uint64(e), uint64(f), uint64(g), uint64(h), uint64(i))
	})
}
