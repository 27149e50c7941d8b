package explore

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// Function is a function at each stage of its compilation.
type Function struct {
	Title string
	Wasm  Stage
	// Passes holds the SSA after each pass, which is also the SSA before the next.
	Passes []Stage
	Code   Stage
}

// Stage is one form of a function.
type Stage struct {
	Name    string
	Summary string
	Lines   []Line
}

// Line is a line of a Stage.
type Line struct {
	Address string
	Text    string
	Comment string
	Heading bool // it opens a block or a function
	// Origin is the same for lines, of any stages, that stem from one instruction. It is
	// that instruction's offset in the module if it has one, and zero if it is unknown.
	Origin int
}

// Stages lists all the stages in order.
func (f *Function) Stages() []Stage { return slices.Concat([]Stage{f.Wasm}, f.Passes, []Stage{f.Code}) }

// Explorer compiles a module's functions, one at a time.
type Explorer struct {
	architecture string
	module       *wasm.Module
	lister       text.Lister
	compiler     *compiler.Compiler
	exports      map[uint32]string
	current      *Function
}

// New prepares to compile a module with the given options.
func New(module *wasm.Module, options compiler.Options) (*Explorer, error) {
	e := &Explorer{module: module, lister: text.NewLister(module), exports: map[uint32]string{}}
	for _, export := range slices.Backward(module.Exports) {
		if export.Kind == wasm.ExternFunc {
			e.exports[export.Index] = export.Name
		}
	}
	e.architecture, options.Observe = options.Architecture(), e.addPass
	options.ObserveCode = func(f *ssa.Func, code *abi.Code, listing *backend.Listing) {
		e.addPass("backend", f)
		e.current.Code = e.machineCode(f, code, listing)
	}
	var err error
	e.compiler, err = compiler.New(module, abi.NewLayout(module), options)
	return e, err
}

// Find returns the functions that a name stands for: an export, else those so called in
// the name section, else an index. The empty name stands for all that the module defines.
func (e *Explorer) Find(name string) (indices []uint32, err error) {
	m := e.module
	for i := range uint32(len(m.Funcs)) {
		if name == "" || m.FuncName(i) == name || "$"+m.FuncName(i) == name && name != "$" {
			indices = append(indices, i)
		}
	}
	isNamed := func(export wasm.Export) bool { return export.Kind == wasm.ExternFunc && export.Name == name }
	if i := slices.IndexFunc(m.Exports, isNamed); i >= 0 && name != "" {
		indices = []uint32{m.Exports[i].Index}
	}
	if i, err := strconv.ParseUint(name, 10, 32); err == nil && indices == nil && i < uint64(len(m.Funcs)) {
		indices = []uint32{uint32(i)}
	}
	defined := slices.DeleteFunc(indices, func(i uint32) bool { return i < m.ImportedFuncs })
	switch {
	case len(defined) > 0:
		return defined, nil
	case name == "":
		return nil, fmt.Errorf("the module defines no function")
	case indices != nil:
		return nil, fmt.Errorf("function %q is imported, so it has no code here", name)
	}
	return nil, fmt.Errorf("there is no function %q: give an export, a name from the name section or an index below %d", name, len(m.Funcs))
}

// Function compiles a function that Find returned.
func (e *Explorer) Function(index uint32) (*Function, error) {
	f := &Function{Title: e.title(index)}
	e.current = f
	code, err := e.compiler.Function(index)
	if err != nil {
		return nil, fmt.Errorf("cannot compile %s: %w", f.Title, err)
	}
	f.Wasm = Stage{Name: "wasm", Summary: fmt.Sprintf("%d bytes", len(e.module.Funcs[index].Body)), Lines: e.wasmLines(index)}
	listed := map[uint32]bool{index: true}
	for _, call := range code.Inlined {
		if !listed[call.Func] {
			listed[call.Func] = true
			f.Wasm.Lines = append(append(f.Wasm.Lines, Line{Text: ";; inlined: " + e.title(call.Func), Heading: true}), e.wasmLines(call.Func)...)
		}
	}
	return f, nil
}

func (e *Explorer) name(index uint32) string {
	if name := e.module.FuncName(index); name != "" {
		return wasm.Printable(name)
	}
	return wasm.Printable(e.exports[index])
}

func (e *Explorer) title(index uint32) string {
	if name := e.name(index); name != "" {
		return fmt.Sprintf("function %d (%s)", index, name)
	}
	return fmt.Sprint("function ", index)
}

func (e *Explorer) wasmLines(index uint32) (lines []Line) {
	for _, line := range e.lister.Func(index) {
		if line.Pos == 0 {
			lines = append(lines, Line{Text: line.Text})
		} else {
			lines = append(lines, Line{Address: fmt.Sprintf("%04x", line.Pos), Text: line.Text, Origin: int(line.Pos)})
		}
	}
	return lines
}

func (e *Explorer) addPass(name string, f *ssa.Func) {
	stage, p := Stage{Name: name}, ssa.NewPrinter(f)
	for _, b := range p.Blocks {
		block := &f.Blocks[b]
		stage.Lines = append(stage.Lines, Line{Text: p.Header(b), Heading: true})
		for _, v := range slices.Concat(block.Phis, block.Insts) {
			line := Line{Text: "  " + p.Inst(v), Origin: originOf(f, v)}
			if v == block.Last() {
				line.Text += p.Succs(b)
			}
			stage.Lines = append(stage.Lines, line)
		}
	}
	stage.Summary = count(len(stage.Lines)-len(p.Blocks), "instruction") + " in " + count(len(p.Blocks), "block")
	e.current.Passes = append(e.current.Passes, stage)
}

// originOf gives a value with no Wasm instruction a negative origin of its own.
func originOf(f *ssa.Func, v ssa.Value) int {
	if pos := f.Insts[v].Pos; pos != 0 {
		return int(pos)
	}
	return -int(v)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
