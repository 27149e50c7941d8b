//go:build unix

package main

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// endingSignals are those that ask a program to end.
var endingSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// beforeSIGPIPE returns a stream that calls last before a write to it ends the process.
// A signal handler would be late: the guest would see EPIPE and run on.
func beforeSIGPIPE(ctx context.Context, stream io.Writer, last func()) (io.Writer, error) {
	file, ok := stream.(*os.File)
	if !ok {
		return stream, nil
	}
	if info, err := file.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return stream, err
	}
	fd, err := syscall.Dup(int(file.Fd()))
	if err != nil {
		return nil, err
	}
	return impatient(ctx, fatalPipe{file, os.NewFile(uintptr(fd), file.Name()), last}), nil
}

// A fatalPipe writes through a duplicate, since Go raises SIGPIPE only for descriptors 1 and 2.
type fatalPipe struct {
	standard, duplicate *os.File
	last                func()
}

func (f fatalPipe) Write(p []byte) (int, error) {
	n, err := f.duplicate.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		f.last()
		_, err = f.standard.Write(p[n:])
	}
	return n, err
}
