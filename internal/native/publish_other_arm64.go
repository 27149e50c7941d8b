//go:build !linux

package native

// publishBranch has nothing to add to the system's way of writing code.
func publishBranch(Address) {}
