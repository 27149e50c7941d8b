package abi

// Request is a service that compiled code asks of the runtime.
type Request uint32

// Each request's arguments and results are words in Thread.Values. Memories,
// tables, segments, tags and types are indices in the caller's module. The
// runtime checks all bounds, and ends the call if the request traps.
const (
	MemoryGrow Request = iota // memory, pages -> old pages, or all ones
	MemoryInit                // memory, segment, destination, source, length
	DataDrop                  // segment
	TableGrow                 // table, reference, count -> old length, or all ones
	TableFill                 // table, destination, reference, length
	TableCopy                 // to table, from table, destination, source, length
	TableInit                 // table, segment, destination, source, length
	ElemDrop                  // segment

	// Throw and Rethrow resume at the nearest Handler, with the exception as the
	// first integer result and the stack pointer as it was before that call.
	Throw   // the tag's values, then the tag in the last word of Values
	Rethrow // exception, not null

	Wait32 // memory, checked address, expected, timeout -> 0, 1 or 2
	Wait64 // memory, checked address, expected, timeout -> 0, 1 or 2
	Notify // memory, checked address, count -> woken

	Allocate      // size in bytes -> address of that many uninitialized bytes
	ArrayNewData  // type, segment, source, length -> array
	ArrayNewElem  // type, segment, source, length -> array
	ArrayInitData // type, segment, array, destination, source, length
	ArrayInitElem // type, segment, array, destination, source, length

	// These two change nothing but the first words of Values, and never collect.
	Resolve // function -> its code
	Hot     // function, position of a loop or zero -> code that takes over there, or zero

	// Yield lets Go run, and may end the call. It leaves Values alone, and never collects.
	Yield
	// These two stand for a long Context.Move or Context.Fill where nothing could interrupt it.
	LongMove // destination, source, length
	LongFill // destination, byte, length

	// HostCall + i calls the host function bound to imported function i.
	HostCall Request = 64
)
