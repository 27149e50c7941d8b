package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
)

func repeatf(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// The size of the SSA stays in proportion to the body's, whatever its shape.
func TestLargeFunctions(t *testing.T) {
	const n = 10_000
	locals := "(local" + strings.Repeat(" i32", n) + ")"
	for name, body := range map[string]string{
		"nested loops": locals + repeatf(n, " loop local.get 0 local.set %d") + repeatf(n, " local.get %d br_if 0 end"),
		"wide table":   locals + strings.Repeat(" block", n) + " local.get 0 br_table" + repeatf(n, " %d") + repeatf(n, " end local.get %[1]d i32.eqz local.set %[1]d"),
		"dispatch": locals + " loop $l" + strings.Repeat(" block", n) + " local.get 0 br_table" + repeatf(n, " %d") +
			repeatf(n, " end local.get %[1]d i32.eqz local.tee %[1]d if i32.const %[1]d local.set 0 br $l end") + " end",
		"nested tries": strings.Repeat(" try call $tree", n) + strings.Repeat(" catch $e end", n),
		"inlining":     " loop" + strings.Repeat(" call $tree", n) + " end",
	} {
		module := parse(t, name, "(module (tag $e) (func (param i32) "+body+") (func $tree"+strings.Repeat(" call $twig", 12)+
			") (func $twig"+strings.Repeat(" call $tree", 12)+"))")
		m := frontend.NewModule(module, abi.NewLayout(module), frontend.Options{})
		var p pipeline
		for _, mode := range modes {
			mode.run(&p, m, 0)
			if err := p.f.Verify(); err != nil || len(p.f.Insts) > 20*len(module.Funcs[0].Body) {
				t.Errorf("%s, %s: %d instructions from %d bytes: %v", name, mode.name, len(p.f.Insts), len(module.Funcs[0].Body), err)
			}
		}
	}
}
