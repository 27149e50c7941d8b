//go:build !(linux && arm64)

package native

// Here instruction fetch follows stores unaided, or the system's way of writing code sees to it.

func publishCode(Address, uint64) {}

func retireCode(Address, uint64) {}
