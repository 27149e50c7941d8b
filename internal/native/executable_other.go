//go:build !linux && !darwin && !(windows && amd64)

package native

import "errors"

// executable is never made on this system, whose code is interpreted.
type executable struct{}

func mapExecutable(uint64) (*executable, Address, error) { return nil, 0, errors.ErrUnsupported }

func (*executable) write(uint64, []byte) error { return errors.ErrUnsupported }

func (*executable) storeWord(uint64, uint64) {}

func (*executable) discard(uint64, uint64) {}
