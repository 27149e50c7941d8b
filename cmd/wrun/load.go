package main

import (
	"bytes"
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

const (
	wasmMagic       = "\x00asm"
	componentHeader = wasmMagic + "\x0d\x00\x01\x00"
)

// impostors are files that often end up where a module should be, by their first bytes.
var impostors = []struct{ prefix, description string }{
	{componentHeader, "a WebAssembly component, and wrun runs core modules: build for wasm32-wasip1"},
	{"\x1f\x8b", "compressed with gzip: unpack it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
	{"PK\x03\x04", "a zip archive: unpack it first"},
	{"\x7fELF", "a native executable, not WebAssembly: build for wasm32-wasip1"},
	{"version https://git-lfs", "a Git LFS pointer: fetch the module with \"git lfs pull\""},
	{"<", "HTML or XML, not WebAssembly: did a download save a web page?"},
	{"\xff\xfe", "UTF-16 text: save it as UTF-8"},
	{"\xfe\xff", "UTF-16 text: save it as UTF-8"},
}

// load tells the formats apart by content, whatever the file is called.
func load(path string) (*source, error) {
	content, readDWARF, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if len(content) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", path)
	}
	head := bytes.TrimLeft(content, "\ufeff \t\r\n")
	for _, kind := range impostors {
		if bytes.HasPrefix(head, []byte(kind.prefix)) {
			return nil, fmt.Errorf("%s: the file is %s", path, kind.description)
		}
	}
	s := &source{path: path, binary: content, readDWARF: readDWARF}
	if text.IsText(content) {
		s.binary, s.positions, err = text.Compile(path, content)
	} else if !bytes.HasPrefix(content, []byte(wasmMagic)) {
		err = fmt.Errorf("%s: the file is not WebAssembly: it starts with %q", path, content[:min(len(content), 16)])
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
