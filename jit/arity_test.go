package jit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
)

// digits makes a number that shows the order of its arguments.
func digits(args ...int64) (n int64, err error) {
	for _, arg := range args {
		n = 10*n + arg
	}
	return n, nil
}

func TestLongSignaturesKeepTheirOrder(t *testing.T) {
	type n = int64
	hosts := map[int]*jit.HostFunc{
		3: jit.Host3(func(_ *jit.Caller, a, b, c n) (n, error) { return digits(a, b, c) }),
		5: jit.Host5(func(_ *jit.Caller, a, b, c, d, e n) (n, error) { return digits(a, b, c, d, e) }),
		6: jit.Host6(func(_ *jit.Caller, a, b, c, d, e, f n) (n, error) { return digits(a, b, c, d, e, f) }),
		8: jit.Host8(func(_ *jit.Caller, a, b, c, d, e, f, g, h n) (n, error) { return digits(a, b, c, d, e, f, g, h) }),
		10: jit.Host10(func(_ *jit.Caller, a, b, c, d, e, f, g, h, i, j n) (n, error) {
			return digits(a, b, c, d, e, f, g, h, i, j)
		}),
	}
	instances := map[int]*jit.Instance{}
	for arity, host := range hosts {
		source := `(module (func (export "f") (import "env" "f") (param` + strings.Repeat(" i64", arity) + `) (result i64)))`
		instances[arity] = run(t, source, jit.Namespace{"f": host})
	}
	var args []jit.Value
	for i := range n(10) {
		args = append(args, jit.I64(9-i))
	}
	ctx := t.Context()
	got := fmt.Sprint(
		must(must(jit.Export3[n, n, n, n](instances[3], "f"))(ctx, 1, 2, 3)),
		must(must(jit.Export5[n, n, n, n, n, n](instances[5], "f"))(ctx, 1, 2, 3, 4, 5)),
		must(must(jit.Export6[n, n, n, n, n, n, n](instances[6], "f"))(ctx, 1, 2, 3, 4, 5, 6)),
		call(t, instances[8], "f", args[:8]...)[0].I64(),
		call(t, instances[10], "f", args...)[0].I64(),
	)
	if want := "123 12345 123456 98765432 9876543210"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
