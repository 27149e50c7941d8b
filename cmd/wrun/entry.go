package main

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// An entry is the call that runs a module.
type entry struct {
	name        string
	args        []jit.Value
	commandLine []string // what the guest gets through WASI
}

// chooseEntry finds every mistake that it can before any of the module's code runs.
func (e *execution) chooseEntry(module *jit.Module, operands []string) (entry, error) {
	chosen := entry{name: "_start", commandLine: []string{e.source.path}}
	if e.invoke != nil {
		chosen.name = *e.invoke
	} else {
		chosen.commandLine, operands = append(chosen.commandLine, operands...), nil
	}
	functions := slices.DeleteFunc(module.Exports(), func(x jit.Export) bool { return x.Type.Kind != wasm.ExternFunc })
	i := slices.IndexFunc(functions, func(x jit.Export) bool { return x.Name == chosen.name })
	if i < 0 {
		return chosen, e.missingEntry(module, functions)
	}
	signature := functions[i].Type.Func
	if len(operands) != len(signature.Params) {
		return chosen, usagef("%q is %s: it takes %s, not %d", chosen.name, signature, count(len(signature.Params), "argument"), len(operands))
	}
	for i, operand := range operands {
		value, ok := parseValue(operand, signature.Params[i])
		if !ok {
			return chosen, usagef("argument %d of %q: %q is not a valid %s", i+1, chosen.name, operand, signature.Params[i])
		}
		chosen.args = append(chosen.args, value)
	}
	return chosen, nil
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (e *execution) missingEntry(module *jit.Module, functions []jit.Export) error {
	offer := "it exports no functions"
	if len(functions) > 0 {
		lines := make([]string, len(functions))
		for i, f := range functions {
			lines[i] = wasm.Printable(f.Name) + ": " + f.Type.String()
		}
		offer = "call one of its exports with --invoke NAME:\n" + abridge(lines)
	}
	if e.invoke != nil {
		return fmt.Errorf("the module exports no function %q; %s", *e.invoke, offer)
	}
	if err := foreignHost(module.Imports()); err != nil {
		return err
	}
	return fmt.Errorf("the module has no _start function, so it is not a WASI command; %s", offer)
}

func abridge(lines []string) string {
	const shown = 20
	if len(lines) > shown {
		lines = append(lines[:shown:shown], fmt.Sprintf("and %d more; see \"wrun inspect\"", len(lines)-shown))
	}
	return strings.Join(lines, "\n")
}

// foreignHosts recognizes, by the start of an import's module.name, modules that need another kind of host.
var foreignHosts = []struct {
	prefixes []string
	advice   string
}{
	{[]string{"gojs.", "go.runtime.", "go.debug"},
		"the module was built with GOOS=js and needs a JavaScript host: build it with GOOS=wasip1"},
	{[]string{"env.emscripten_", "env._emscripten_", "env.__syscall_", "env.invoke_", "env._abort_js", "a.a"},
		"the module was built by Emscripten and needs its JavaScript: build it with wasi-sdk, or with emcc -sSTANDALONE_WASM -sPURE_WASI"},
	{[]string{"wbg.", "__wbindgen_placeholder__."},
		"the module uses wasm-bindgen and needs its JavaScript: build it for wasm32-wasip1 without wasm-bindgen"},
	{[]string{"wasi_unstable."},
		"the module uses WASI preview 0: build it with a toolchain that targets wasm32-wasip1"},
}

func foreignHost(imports []jit.Import) error {
	for _, host := range foreignHosts {
		for _, in := range imports {
			name := in.Module + "." + in.Name
			if slices.ContainsFunc(host.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
				return errors.New(host.advice)
			}
		}
	}
	return nil
}

func explainLinkError(err *jit.LinkError) error {
	var missing []jit.Import
	var lines []string
	for _, problem := range err.Problems {
		missing, lines = append(missing, problem.Import), append(lines, problem.String())
	}
	if advice := foreignHost(missing); advice != nil {
		lines = slices.Insert(lines, 0, advice.Error())
	}
	return errors.New(abridge(lines))
}

// parseValue reads a number in decimal or, after 0x, in hexadecimal. The only reference is null.
func parseValue(text string, t wasm.ValType) (jit.Value, bool) {
	switch t {
	case wasm.I32:
		n, ok := parseInteger(text, 32)
		return jit.I32(int32(n.Uint64())), ok
	case wasm.I64:
		n, ok := parseInteger(text, 64)
		return jit.I64(int64(n.Uint64())), ok
	case wasm.F32:
		x, err := strconv.ParseFloat(text, 32)
		return jit.F32(float32(x)), err == nil
	case wasm.F64:
		x, err := strconv.ParseFloat(text, 64)
		return jit.F64(x), err == nil
	case wasm.V128:
		n, ok := parseInteger(text, 128)
		var bytes [16]byte
		slices.Reverse(n.FillBytes(bytes[:]))
		return jit.V128(bytes), ok
	}
	return jit.Null(), text == "null" && t.Nullable()
}

// parseInteger accepts the signed and the unsigned range, as the text format does, and returns the bits.
func parseInteger(text string, width uint) (*big.Int, bool) {
	base := 10 // rather than Go's rule, by which 010 is eight
	if strings.Contains(strings.ToLower(text), "0x") {
		base = 0
	}
	n, ok := new(big.Int).SetString(text, base)
	modulus := new(big.Int).Lsh(big.NewInt(1), width)
	if !ok || n.Cmp(modulus) >= 0 || n.Sign() < 0 && new(big.Int).Not(n).BitLen() >= int(width) {
		return new(big.Int), false
	}
	return n.Mod(n, modulus), true
}
