package engine

import (
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/wasm"
)

type Options struct {
	Features wasm.Features
	Compiler compiler.Options
	GCStress bool
}

func DefaultOptions() Options { return Options{} }

type SourceFrame struct {
	Module string
	Func   uint32
	Name   string
	Offset uint32
	File   string
	Line   int
}
