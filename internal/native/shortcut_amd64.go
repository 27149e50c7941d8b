package native

import "unsafe"

// installShortcut makes a stub callable as a Go function. That relies on the layout of
// func values and on Go's internal calling convention.
func installShortcut() {
	if knowsGoRuntime && plainFlags {
		shortcutClosure.code = stubs.shortcut
		*(*unsafe.Pointer)(unsafe.Pointer(&shortcut)) = unsafe.Pointer(&shortcutClosure)
	}
}
