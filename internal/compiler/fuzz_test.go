package compiler

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func assemble(source []byte) []byte {
	code, _, err := text.Compile("test.wat", source)
	return testkit.Must(code, err)
}

func decodeText(source []byte) *wasm.Module {
	return testkit.Must(wasm.Decode(assemble(source), wasm.AllFeatures))
}

// withBody returns a module in which one function has a new body, and other long ones are empty.
func withBody(m *wasm.Module, index uint32, body []byte) []byte {
	code := binary.AppendUvarint(nil, uint64(len(m.Funcs))-uint64(m.ImportedFuncs))
	for i := m.ImportedFuncs; int(i) < len(m.Funcs); i++ {
		next := m.Funcs[i].Body
		if i == index {
			next = body
		} else if len(next) > maxSeedBody {
			next = []byte{0, 0, 0x0b} // no locals, unreachable, end
		}
		code = append(binary.AppendUvarint(code, uint64(len(next))), next...)
	}
	for s := range wasm.Sections(m.Bytes) {
		if uint32(s.End) > m.Funcs[index].Offset {
			return slices.Concat(m.Bytes[:s.Start+1], binary.AppendUvarint(nil, uint64(len(code))), code, m.Bytes[s.End:])
		}
	}
	panic("the function is in no section")
}

const maxSeedBody = 400

// FuzzBodies changes one function of a generated module. What still validates must pass
// the verifier and the allocation checker, in every tier and on both ISAs.
func FuzzBodies(f *testing.F) {
	var modules []*wasm.Module
	for seed := range uint64(48) {
		m := decodeText(generate.New(seed, generate.Config{Features: wasm.AllFeatures}).Text())
		modules = append(modules, m)
		for i, function := range m.Funcs[m.ImportedFuncs:] {
			if len(function.Body) <= maxSeedBody {
				f.Add(uint8(seed), uint8(i), function.Body)
			}
		}
	}
	f.Fuzz(func(t *testing.T, seed, nth uint8, body []byte) {
		base := modules[int(seed)%len(modules)]
		index := base.ImportedFuncs + uint32(nth)%(uint32(len(base.Funcs))-base.ImportedFuncs)
		m, err := wasm.Decode(withBody(base, index, body), wasm.AllFeatures)
		if err != nil {
			return
		}
		for _, o := range []Options{{Target: "amd64"}, {Target: "arm64", Portable: true, Fuel: true}, {Quick: true, Interpreted: true}} {
			o.Verify = true
			if err := compileEveryWay(testkit.Must(New(m, abi.NewLayout(m), o)), index); err != nil {
				t.Fatalf("%+v: %v\n%s", o, err, text.Print(m))
			}
		}
	})
}

func compileEveryWay(c *Compiler, index uint32) error {
	if _, err := c.Function(index); err != nil || c.options.Quick {
		return err
	}
	_, profile, err := c.Counted(index, anywhere)
	if err != nil {
		return err
	}
	_, err = c.Guided(index, frontend.Guide{Profile: func(i uint32) *frontend.Profile {
		if i != index {
			return nil
		}
		return profile
	}})
	return err
}

func anywhere([]uint32) abi.Address { return 1 << 40 }
