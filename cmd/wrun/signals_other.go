//go:build !unix

package main

import (
	"context"
	"io"
	"os"
)

var endingSignals = []os.Signal{os.Interrupt}

// beforeSIGPIPE has nothing to do where a closed pipe is only an error.
func beforeSIGPIPE(_ context.Context, w io.Writer, _ func()) (io.Writer, error) { return w, nil }
