package spectests

import (
	"testing"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// TestTranslation verifies the SSA of every function of every valid module, in both
// of the front end's modes. It executes nothing, so it holds on any platform.
func TestTranslation(t *testing.T) {
	forEachScript(t, func(t *testing.T, _, path string) {
		var c translationChecker
		for _, command := range parseScript(t, path) {
			if command.Module == nil {
				continue
			}
			if module, err := load(command.Module, wasm.AllFeatures); err == nil {
				if err := c.check(module); err != nil {
					t.Errorf("%v: %v\n%v", command.Position(), err, &c.f)
				}
			}
		}
	})
}

type translationChecker struct {
	translator frontend.Translator
	promoter   ssa.Promoter
	f          ssa.Func
}

func (c *translationChecker) check(module *wasm.Module) error {
	for _, options := range []frontend.Options{{}, {Fuel: true, CanonicalNaNs: true}} {
		m := frontend.NewModule(module, abi.NewLayout(module), options)
		for i := range module.Funcs {
			index := uint32(i)
			for _, step := range []func(){
				func() { c.translator.Entry(m, &c.f, module.Funcs[i].Type) },
				func() { c.translator.HostThunk(m, &c.f, index) },
				func() { c.translator.Function(m, &c.f, index, false) },
				func() { frontend.ExpandAllocations(&c.f, false) },
				func() { c.translator.Function(m, &c.f, index, true) },
				func() { c.promoter.Run(&c.f) },
				func() { frontend.ExpandAllocations(&c.f, true) },
			} {
				step()
				if err := c.f.Verify(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
