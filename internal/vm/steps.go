package vm

import (
	"context"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// stepSize is how many elements are worked through before the work can be stopped.
const stepSize = 1 << 20

// A stopper returns the reason to give up long work, if there is one. During a call it is store.check.
type stopper func() error

func never() error { return nil }

func until(ctx context.Context) stopper {
	return func() error {
		if err := ctx.Err(); err != nil {
			return stopped(err)
		}
		return nil
	}
}

// inSteps works through a length in pieces, between which it can be stopped.
func inSteps(stop stopper, length uint64, step func(offset, size uint64)) error {
	for done := uint64(0); done < length; done += stepSize {
		if done > 0 {
			if err := stop(); err != nil {
				return err
			}
		}
		step(done, min(stepSize, length-done))
	}
	return nil
}

func fill(stop stopper, words []uint64, value uint64) error {
	return inSteps(stop, uint64(len(words)), func(offset, size uint64) {
		piece := words[offset:][:size]
		for n := range piece {
			piece[n] = value
		}
	})
}

// move copies between slices of one length, which may overlap.
func move[T byte | uint64](stop stopper, to, from []T) error {
	length := uint64(len(to))
	return inSteps(stop, length, func(offset, size uint64) {
		if native.SliceAddress(to) > native.SliceAddress(from) { // from the top down
			offset = length - offset - size
		}
		copy(to[offset:][:size], from[offset:])
	})
}

// copyRange copies between ranges if both are in bounds, and otherwise traps.
func copyRange[T byte | uint64](s *store, trap abi.Trap, to []T, toOffset uint64, from []T, fromOffset, length uint64) error {
	if !inBounds(toOffset, length, uint64(len(to))) || !inBounds(fromOffset, length, uint64(len(from))) {
		return s.trap(trap)
	}
	return move(s.check, to[toOffset:][:length], from[fromOffset:][:length])
}

// Code that polls does not count the time of these two, so each ends with a check.

func (s *store) longMove(_ *Instance, w *Words) error {
	if err := move(s.check, native.Slice[byte](w[0], w[2]), native.Slice[byte](w[1], w[2])); err != nil {
		return err
	}
	return s.check()
}

func (s *store) longFill(_ *Instance, w *Words) error {
	if err := inSteps(s.check, w[2], func(offset, size uint64) { native.Fill(native.Slice[byte](w[0]+offset, size), byte(w[1])) }); err != nil {
		return err
	}
	return s.check()
}
