package abi

// Layout places one module's fields below Context. Offsets are relative to the
// context pointer, and so negative.
type Layout struct {
	// Size is the number of bytes from the lowest field up to the guard.
	Size int32
	// Globals locates each global: its 16-byte cell or, for a mutable import, a
	// pointer to the cell.
	Globals []int32
	// Memories locates a pointer to each memory's Memory.
	Memories []int32
	// Tables locates a pointer to each table's Table or, for a constant table,
	// to its shared entries.
	Tables []int32
	// ConstantTables holds the contents of each constant table, and nil for the rest.
	ConstantTables []*ConstantTable
	// Funcs locates each function's FuncRef. It is zero for a defined function
	// that no reference can reach. An import's is a copy of the exporter's, or
	// names the import's host thunk and this context.
	Funcs []int32
	// Tags locates each tag's 8-byte identity.
	Tags []int32
	// Signatures gives each function type a small positive number, equal for
	// equivalent types. Constant tables are checked with these.
	Signatures []uint32
}

// ConstantTable is a function table that only call_indirect and table.size use:
// defined here, not exported, and filled by active segments that are in bounds
// at constant offsets, in a module without function subtyping.
//
// All instances share its entries: len(Funcs) code addresses, followed by as
// many 4-byte signatures, zero for null. An imported function's address is that
// of its compiled forwarder.
type ConstantTable struct {
	Funcs []uint32 // NullFunc for null
}

// NullFunc marks an empty entry of a ConstantTable.
const NullFunc = ^uint32(0)
