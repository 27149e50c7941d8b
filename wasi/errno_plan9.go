package wasi

import (
	"errors"
	"syscall"
)

// hostErrno leaves Plan 9's errors, which are strings, to portableErrnos.
func hostErrno(err error) (translated errno, fromSystem bool) {
	_, fromSystem = errors.AsType[syscall.ErrorString](err)
	return success, fromSystem
}
