package main

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"
	"time"
)

// patience is how long a write may take once wrun should have ended.
const patience = time.Second

// An impatientWriter abandons a write that is stuck after ctx has ended, and refuses later ones.
type impatientWriter struct {
	ctx   context.Context
	w     io.Writer
	stuck atomic.Bool
}

func impatient(ctx context.Context, w io.Writer) io.Writer {
	if ctx.Done() == nil {
		return w
	}
	return &impatientWriter{ctx: ctx, w: w}
}

func (i *impatientWriter) Write(p []byte) (int, error) {
	if i.stuck.Load() {
		return 0, i.ctx.Err()
	}
	p = bytes.Clone(p) // the write may outlive this call
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = i.w.Write(p)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-i.ctx.Done():
	}
	select {
	case err := <-done:
		return n, err
	case <-time.After(patience):
		i.stuck.Store(true)
		return 0, i.ctx.Err()
	}
}
