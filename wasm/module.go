package wasm

// Module is a decoded, valid module. It is immutable and safe for concurrent use.
// Its byte slices alias the input of [Decode].
//
// Funcs, Tables, Memories, Globals and Tags are whole index spaces: imports come first.
type Module struct {
	Bytes    []byte // the whole binary
	Types    []DefType
	Imports  []Import
	Funcs    []Func
	Tables   []Table
	Memories []MemoryType
	Globals  []Global
	Tags     []Tag
	Exports  []Export
	Start    uint32 // a function index, if HasStart
	HasStart bool
	Elements []Element
	Datas    []Data
	Customs  []Custom

	// How many entries at the start of each index space are imports.
	ImportedFuncs, ImportedTables, ImportedMemories, ImportedGlobals, ImportedTags uint32

	// RecGroups lists the recursion groups of more than one type, in order.
	RecGroups []RecGroup

	// Used holds the features that the module needs.
	Used Features

	// CodeOffset is where the code section's contents begin: the origin of DWARF addresses.
	CodeOffset uint32

	names lazyNames
	lease *typeLease
}

// RecGroup is a run of Module.Types that may refer to one another.
type RecGroup struct{ First, Size uint32 }

// ExternKind is the kind of an import or export. Its value is its binary encoding.
type ExternKind uint8

// The kinds of import and export.
const (
	ExternFunc ExternKind = iota
	ExternTable
	ExternMemory
	ExternGlobal
	ExternTag
)

// String returns "function", "table", "memory", "global" or "tag".
func (k ExternKind) String() string {
	return [...]string{"function", "table", "memory", "global", "tag"}[k]
}

// Import names entry Index of the index space of Kind, which holds its type.
type Import struct {
	Module, Name string
	Kind         ExternKind
	Index        uint32
}

// Export gives a name to entry Index of the index space of Kind.
type Export struct {
	Name  string
	Kind  ExternKind
	Index uint32
}

// Func is a function. An imported one has only Type and Referenced.
type Func struct {
	Type   uint32 // an index in Module.Types
	Offset uint32 // of Body in the module
	Body   []byte // local declarations, then instructions; see Module.Body
	Summary
	Hints []BranchHint // in order of position; see Func.Hint

	// Referenced reports that an export, an element segment or a constant expression
	// names the function. Only such functions can be the operand of ref.func.
	Referenced bool
}

// Summary is what a function's own instructions do, not counting its callees.
type Summary struct {
	Callees []uint32 // targets of call and return_call, once each
	Flags   FuncFlags
}

// FuncFlags is a set of facts about a function's instructions.
type FuncFlags uint8

// The facts in a Summary.
const (
	CallsIndirect FuncFlags = 1 << iota // calls through a table or a reference
	HasTailCalls
	HasHandlers // try_table or try
	UsesAtomics
	TakesFuncRefs // ref.func
)

// BranchHint says which way an if or a br_if usually goes.
type BranchHint struct {
	Pos    uint32 // the instruction's Instr.Pos
	Likely bool   // the condition is usually true
}

// ConstExpr is a constant expression with its final end. Read it with [NewReader].
type ConstExpr []byte

// Integer returns the value of an expression that is one integer constant, zero-extended.
func (e ConstExpr) Integer() (value uint64, ok bool) {
	switch r := NewReader(e); {
	case r.accept(byte(I32Const.Info().Code)):
		value = uint64(uint32(r.signed(32)))
		return value, r.remaining() == 1
	case r.accept(byte(I64Const.Info().Code)):
		value = uint64(r.signed(64))
		return value, r.remaining() == 1
	}
	return 0, false
}

// Table is a table.
type Table struct {
	TableType
	Init ConstExpr // nil if imported or filled with null

	// Mutated reports that this module's code sets, grows, fills, copies to or
	// initializes the table. Others can still change an imported or Exported table.
	Mutated  bool
	Exported bool

	// Read reports that this module's code gets or copies from the table.
	Read bool
}

// Global is a global.
type Global struct {
	GlobalType
	Init ConstExpr // nil if imported
}

// Tag is an exception tag.
type Tag struct {
	Type uint32 // an index in Module.Types, whose Params are the payload
}

// SegmentMode says when a segment is used.
type SegmentMode uint8

// The segment modes.
const (
	Active      SegmentMode = iota // copied at instantiation
	Passive                        // copied by instructions
	Declarative                    // only declares functions for ref.func
)

// Element is an element segment. Its items are in either Funcs or Exprs.
type Element struct {
	Mode   SegmentMode
	Table  uint32    // if Active
	Offset ConstExpr // if Active
	Type   ValType
	Funcs  []uint32
	Exprs  []ConstExpr
}

// Len returns the number of items.
func (e *Element) Len() int { return len(e.Funcs) + len(e.Exprs) }

// Data is a data segment. Go's linker writes up to 100,000, so it is small and has no pointers.
type Data struct {
	Mode     SegmentMode
	Memory   uint32 // if Active
	Offset   Span   // of a [ConstExpr], if Active
	Contents Span
}

// Span locates some of a module's bytes.
type Span struct{ Start, End uint32 }

// At returns the bytes of a span.
func (m *Module) At(s Span) []byte { return m.Bytes[s.Start:s.End:s.End] }

// Custom is a custom section.
type Custom struct {
	Name  string
	Bytes []byte
}

// FuncType returns the type of a function.
func (m *Module) FuncType(index uint32) *DefType { return &m.Types[m.Funcs[index].Type] }

// TagType returns the type of a tag.
func (m *Module) TagType(index uint32) *DefType { return &m.Types[m.Tags[index].Type] }

// Body returns a reader at the start of a function's body. Call [Reader.Locals] first,
// then [Reader.Next]. Positions count from the start of the module.
func (m *Module) Body(index uint32) Reader {
	f := &m.Funcs[index]
	return Reader{code: m.Bytes[:int(f.Offset)+len(f.Body)], pos: int(f.Offset)}
}

// Custom returns the contents of the first custom section of that name, or nil.
func (m *Module) Custom(name string) []byte {
	for _, c := range m.Customs {
		if c.Name == name {
			return c.Bytes
		}
	}
	return nil
}

// singleTypes backs the one-element results of blocks whose type names no type index.
var singleTypes = func() (table [0x80][2]ValType) {
	for code := range table {
		table[code] = [2]ValType{ValType(code)}
		if heap := HeapType(code); heap.IsAbstract() {
			table[code] = [2]ValType{RefType(heap, false), RefType(heap, true)}
		}
	}
	return table
}()

// BlockSignature resolves a block type without allocating. The slices are shared.
func (m *Module) BlockSignature(b BlockType) (params, results []ValType) {
	if b == BlockEmpty {
		return nil, nil
	}
	if index, ok := b.TypeIndex(); ok {
		return m.Types[index].Params, m.Types[index].Results
	}
	t := ValType(b)
	var pair *[2]ValType
	switch heap := t.Heap(); {
	case heap.IsIndex():
		pair = &m.Types[heap.Index()].refs
	case t.IsRef():
		pair = &singleTypes[heap]
	default:
		pair = &singleTypes[t]
	}
	if t.Nullable() {
		return nil, pair[1:]
	}
	return nil, pair[:1:1]
}
