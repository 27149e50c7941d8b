package spectests

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// TestText checks the text format, the decoder and the printer against every
// module of the suite. It executes nothing, so it holds on any platform.
func TestText(t *testing.T) {
	forEachScript(t, func(t *testing.T, _, path string) {
		for _, c := range parseScript(t, path) {
			if c.Module != nil {
				checkModule(t, &c, wasm.AllFeatures&^predatedFeatures(path))
			}
		}
	})
}

func checkModule(t *testing.T, c *text.Command, features wasm.Features) {
	want := "valid"
	switch c.Kind {
	case text.AssertMalformed, text.AssertMalformedCustom, text.AssertInvalidCustom:
		want = "malformed"
	case text.AssertInvalid:
		want = "invalid"
	}
	module, err := load(c.Module, features)
	if got := verdict(err); got != want {
		t.Errorf("%v: module is %s, want %s %q: %v", c.Position(), got, want, c.Text, err)
	} else if err == nil {
		checkPrinting(t, c, module)
	}
}

// checkPrinting requires that a module compiled from its printed text has the
// same types and code, and prints the same.
func checkPrinting(t *testing.T, c *text.Command, module *wasm.Module) {
	printed := text.Print(module)
	binary, _, err := text.Compile("printed", printed)
	if err != nil {
		t.Fatalf("%v: %v in\n%s", c.Position(), err, printed)
	}
	again, err := wasm.Decode(binary, wasm.AllFeatures)
	if err != nil {
		t.Fatalf("%v: %v in\n%s", c.Position(), err, printed)
	}
	sameType := func(a, b wasm.DefType) bool { return a.ID == b.ID }
	if !slices.EqualFunc(module.Types, again.Types, sameType) ||
		!bytes.Equal(shortestCode(module), shortestCode(again)) ||
		!bytes.Equal(printed, text.Print(again)) {
		t.Errorf("%v: the module changes when printed as\n%s", c.Position(), printed)
	}
}

// shortestCode encodes every instruction afresh, which removes any padding.
func shortestCode(module *wasm.Module) (code []byte) {
	var in wasm.Instr
	for i := module.ImportedFuncs; i < uint32(len(module.Funcs)); i++ {
		body := module.Body(i)
		for body.Locals(nil); body.Next(&in); {
			code = wasm.AppendInstr(code, &in)
		}
	}
	return code
}

func load(source *text.ScriptModule, features wasm.Features) (*wasm.Module, error) {
	binary, _, err := source.Compile()
	if err != nil {
		return nil, err
	}
	return wasm.Decode(binary, features)
}

func verdict(err error) string {
	switch refusal, refused := errors.AsType[*wasm.Error](err); {
	case err == nil:
		return "valid"
	case !refused:
		return "malformed"
	case refusal.Kind == wasm.Disabled:
		return "invalid"
	default:
		return refusal.Kind.String()
	}
}
