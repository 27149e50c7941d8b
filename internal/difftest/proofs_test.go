package difftest

import (
	"slices"
	"testing"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// A stray load faults only if nothing happens to be mapped there, so running the script may
// miss one. This reads the order from the code instead, for both architectures.
func TestProofsComeFirst(t *testing.T) {
	const path = "testdata/proofs.wast"
	binary, _, err := testkit.Must(text.ParseScript(path, testkit.ReadFile(t, path)))[0].Module.Compile()
	module := testkit.Must(wasm.Decode(testkit.Must(binary, err), wasm.AllFeatures))
	for _, target := range []string{"amd64", "arm64"} {
		for _, export := range module.Exports {
			t.Run(target+"/"+export.Name, func(t *testing.T) {
				var got, want uint32
				observe := func(f *ssa.Func, _ *abi.Code, listing *backend.Listing) { got = firstRisk(f, listing) }
				c := testkit.Must(compiler.New(module, abi.NewLayout(module), compiler.Options{Target: target, ObserveCode: observe}))
				testkit.Must(c.Function(export.Index))
				reader := module.Body(export.Index)
				reader.Locals(nil)
				for in := new(wasm.Instr); want == 0 && reader.Next(in); {
					if in.Op.Info().Imm == wasm.ImmMemArg {
						want = in.Pos
					}
				}
				if got != want {
					t.Errorf("the first risk is at %#x, want the load at %#x", got, want)
				}
			})
		}
	}
}

// firstRisk returns the position of the first division, or load of guest data, that the code
// performs, alone or as an operand. It is zero if that has no position, or if there is none.
func firstRisk(f *ssa.Func, listing *backend.Listing) uint32 {
	data := []ssa.ClassKind{ssa.Immutable, ssa.LinearMemory, ssa.TableEntry, ssa.ObjectField}
	for _, mark := range listing.Marks {
		if mark.Kind != backend.MarkInst {
			continue
		}
		for _, v := range slices.Concat([]ssa.Value{mark.Value}, f.Args(mark.Value)) {
			if in := &f.Insts[v]; in.Op.IsDivision() || in.Op.Is(ssa.Loads) && slices.Contains(data, in.Class.Kind()) {
				return in.Pos
			}
		}
	}
	return 0
}
