package wasm

import (
	"fmt"
	"strconv"
	"strings"
)

// ErrorKind says why a module was refused.
type ErrorKind uint8

// The kinds of error.
const (
	Malformed ErrorKind = iota + 1 // the bytes are not in the binary format
	Invalid                        // the module breaks a validation rule
	Disabled                       // the module needs a feature that is switched off
	TooLarge                       // the module is past one of the stated limits
)

// String returns the kind in lower-case words.
func (k ErrorKind) String() string {
	return [...]string{"", "malformed", "invalid", "disabled", "too large"}[k]
}

// Error is the reason that a module was refused.
type Error struct {
	Kind     ErrorKind
	Offset   int    // from the start of the module
	Func     int    // the function's index, or -1 outside function bodies
	FuncName string // from the name section, if it has one
	Message  string
	Feature  Features // what is missing, when Kind is Disabled
}

// Error gives the place, then the cause.
func (e *Error) Error() string {
	switch {
	case e.Func < 0:
		return fmt.Sprintf("at %#x: %s", e.Offset, e.Message)
	case e.FuncName == "":
		return fmt.Sprintf("function %d at %#x: %s", e.Func, e.Offset, e.Message)
	}
	return fmt.Sprintf("function %d (%s) at %#x: %s", e.Func, Printable(e.FuncName), e.Offset, e.Message)
}

func newError(kind ErrorKind, offset int, format string, args ...any) *Error {
	return &Error{Kind: kind, Offset: offset, Func: -1, Message: fmt.Sprintf(format, args...)}
}

// Printable escapes the unprintable characters of a name that came from a module, so
// that it is safe to show in a terminal.
func Printable(name string) string {
	var b strings.Builder
	for _, r := range name {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
