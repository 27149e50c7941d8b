package main

import (
	"errors"
	"fmt"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// A source is a module's file, in the binary format whichever format it came in.
type source struct {
	path      string
	binary    []byte
	positions *text.SourceMap // nil unless the file is text
	readDWARF func()          // nil unless binary still lacks it
}

// load tells the formats apart by content, whatever the file is called.
func load(path string) (*source, error) {
	content, readDWARF, err := readFile(path)
	if err != nil {
		return nil, err
	}
	s := &source{path: path, binary: content, readDWARF: readDWARF}
	if text.IsText(content) {
		s.binary, s.positions, err = text.Compile(path, content)
	}
	return s, err
}

// decode validates the module without compiling it.
func (s *source) decode() (*wasm.Module, error) {
	module, err := wasm.Decode(s.binary, wasm.AllFeatures)
	return module, s.locate(err)
}

func (s *source) compile(options ...jit.CompileOption) (*jit.Module, error) {
	module, err := jit.Compile(s.binary, append(options, func(o *engine.Options) { o.ReadDWARF = s.readDWARF })...)
	return module, s.locate(err)
}

// locate names the file in an error, and for text the line and column in place of an offset.
func (s *source) locate(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*wasm.Error](err); ok && s.positions != nil {
		return fmt.Errorf("%s: %s", s.positions.Position(refusal.Offset), refusal.Message)
	}
	return fmt.Errorf("%s: %w", s.path, err)
}
