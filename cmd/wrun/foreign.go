package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/jit"
)

// foreignHosts recognizes, by the start of an import's module.name, modules that need another kind of host.
// A space stands for the end of the name.
var foreignHosts = []struct {
	prefixes []string
	advice   string
}{
	{[]string{"gojs.", "go.runtime.", "go.debug"},
		"the module was built with GOOS=js and needs a JavaScript host: build it with GOOS=wasip1"},
	{[]string{"env.emscripten_", "env._emscripten_", "env.__syscall_", "env.invoke_", "env._abort_js", "a.a "},
		"the module was built by Emscripten and needs its JavaScript: build it with wasi-sdk, or with emcc -sSTANDALONE_WASM -sPURE_WASI"},
	{[]string{"wbg.", "__wbindgen_placeholder__."},
		"the module uses wasm-bindgen and needs its JavaScript: build it for wasm32-wasip1 without wasm-bindgen"},
	{[]string{"wasi_unstable."},
		"the module uses WASI preview 0: build it with a toolchain that targets wasm32-wasip1"},
}

func foreignHost(imports []jit.Import) error {
	for _, host := range foreignHosts {
		for _, in := range imports {
			name := in.Module + "." + in.Name + " "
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
