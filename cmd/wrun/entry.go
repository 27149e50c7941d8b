package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// An entry is the call that runs a module.
type entry struct {
	name        string
	args        []jit.Value
	commandLine []string // what the guest gets through WASI
	initializer bool     // instantiating makes the call, and a second would run constructors twice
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
	chosen.initializer = chosen.name == "_initialize" && len(signature.Results) == 0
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
		offer = "call one of its exports with --invoke NAME before the file:\n" + abridge(lines)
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
