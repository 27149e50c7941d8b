package wasm

// The limits past which [Decode] refuses a module with a [TooLarge] error. The sizes
// of tables and memories are limited when they are created, not here.
const (
	MaxModuleSize     = 1 << 30 // bytes
	MaxTypes          = 250_000
	MaxSubtypeDepth   = 63
	MaxParams         = 1_000
	MaxResults        = 1_000
	MaxFields         = 10_000
	MaxImports        = 1_000_000
	MaxExports        = 1_000_000
	MaxFuncs          = 1_000_000
	MaxTables         = 100_000
	MaxMemories       = 100
	MaxGlobals        = 1_000_000
	MaxTags           = 1_000_000
	MaxSegments       = 1_000_000  // of data, and of elements
	MaxElements       = 10_000_000 // in all element segments together
	MaxCustomSections = 100_000
	MaxBodySize       = 8 << 20 // bytes
	MaxLocals         = 50_000  // parameters included
	MaxNesting        = 250_000 // open blocks; the Go compiler opens one per resume point
	MaxStackHeight    = 1_000_000
	MaxBrTableTargets = 1_000_000
	MaxCatchClauses   = 10_000
	MaxArrayNewFixed  = 10_000

	// A few bytes can pass a thousand values, or declare thousands of locals. These keep
	// validation and compilation in proportion to the size of the module.

	// MaxOperands bounds the values that a function's calls, branches and blocks pass,
	// not counting the first of each. So does MaxOperandsPerByte of its body, beyond an allowance.
	MaxOperands        = 500_000
	MaxOperandsPerByte = 8
	// MaxLocalsPerByte bounds the locals of all functions together, and the parameters and
	// results of imports, per byte of the module, beyond an allowance.
	MaxLocalsPerByte = 4
)

// The allowances. A function's is at most an even share of the module's.
const (
	functionOperandAllowance = 16 * max(MaxParams, MaxResults)
	moduleOperandAllowance   = 4_000_000
	moduleLocalAllowance     = 1_000_000
)
