package regalloc_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/backend/amd64"
	"github.com/wrun-project/wrun/egraph"
	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// spy is a target that keeps hold of the allocated function.
type spy struct {
	backend.Target
	f *mir.Func
}

func (s *spy) Attach(selector *backend.Selector, assembler *backend.Assembler) *backend.Convention {
	s.f = selector.Machine
	return s.Target.Attach(selector, assembler)
}

// traffic compiles a function, and lists each block's calls and uses of the frame.
func traffic(m *wasm.Module, index uint32, off mechanism.Set) string {
	var f ssa.Func
	new(frontend.Translator).Function(frontend.NewModule(m, abi.NewLayout(m), frontend.Options{Off: mechanism.Inline}), &f, index, true)
	new(ssa.Promoter).Run(&f)
	new(egraph.Optimizer).Run(&f, 0, nil)
	target := &spy{Target: amd64.New(amd64.V3)}
	testkit.Must(backend.NewGenerator(target).Run(&f, backend.Options{Check: true, Off: off}))

	listing := fmt.Sprintf("  frame of %d bytes\n", target.f.FrameSize)
	for _, b := range f.Flow.Order {
		if events := blockTraffic(target.f, target.f.Blocks[b]); len(events) > 0 {
			listing += fmt.Sprintf("  %.1f times: %s\n", f.Flow.Nodes[b].Frequency, strings.Join(events, ", "))
		}
	}
	return listing
}

func blockTraffic(f *mir.Func, block mir.Block) (events []string) {
	for _, in := range f.Insts[block.First:block.End] {
		for e := in.Edits; e != 0; e = f.Edits[e].Next {
			switch edit := f.Edits[e]; {
			case edit.V == 0 || edit.To.IsReg() && edit.From.IsReg():
			case edit.From == mir.Remade:
				events = append(events, "remake")
			case edit.From.IsReg():
				events = append(events, "store")
			case edit.To.IsReg():
				events = append(events, "reload")
			default:
				events = append(events, "copy slot")
			}
		}
		for _, op := range f.OperandsOf(&in) {
			if op.Reg == mir.InMemory {
				events = append(events, "folded reload")
			}
		}
		if in.Op == mir.Op(ssa.Call) {
			events = append(events, "call")
		}
	}
	return events
}

// The script's assertions run in package difftest, in every configuration.
func TestSpiller(t *testing.T) {
	const script, expected = "testdata/spiller.wast", "testdata/spiller.txt"
	binary, _, err := testkit.Must(text.ParseScript(script, testkit.Must(os.ReadFile(script))))[0].Module.Compile()
	if err != nil {
		t.Fatal(err)
	}
	m, got := testkit.Must(wasm.Decode(binary, wasm.AllFeatures)), ""
	for _, export := range m.Exports {
		name, keep := strings.CutPrefix(export.Name, "keep-")
		with, without := traffic(m, export.Index, 0), traffic(m, export.Index, testkit.Must(mechanism.Parse([]string{name})))
		if (with == without) != keep {
			t.Errorf("%s with %s:\n%sand without:\n%s", export.Name, name, with, without)
		}
		got += export.Name + "\n" + with
	}
	testkit.Golden(t, expected, got)
}
