package wasi

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
)

// An object is what a descriptor refers to. What else it can do follows from the interfaces it has.
type object interface {
	io.Closer
	stat() (filestat, error)
}

type (
	reader interface {
		// read returns 0, with io.EOF or no error, at the end of the data.
		read(w waiter, p []byte) (int, error)
	}
	writer interface {
		write(w waiter, p []byte) (int, error)
	}
	seeker = io.Seeker
)

// The flags of a descriptor.
const (
	flagAppend = 1 << iota
	flagDataSync
	flagNonblock
	flagReadSync
	flagSync

	syncFlags = flagDataSync | flagReadSync | flagSync
	allFlags  = flagAppend | flagNonblock | syncFlags
)

// A descriptor may be used by several of a guest's threads at once.
type descriptor struct {
	object    object
	kind      filetype
	mountName string // set for preopened folders

	base, inheriting atomic.Uint64
	flags            atomic.Uint32
	listing          atomic.Pointer[[]dirent] // the entries that fd_readdir's cookies index
}

func newDescriptor(o object, kind filetype, base, inheriting rights) *descriptor {
	d := &descriptor{object: o, kind: kind}
	d.base.Store(uint64(base))
	d.inheriting.Store(uint64(inheriting))
	return d
}

func (d *descriptor) require(wanted rights) error {
	held := rights(d.base.Load())
	if held&rightSeek != 0 {
		held |= rightTell
	}
	if missing := wanted &^ held; missing != 0 {
		return refusal(d, missing)
	}
	return nil
}

// as returns the descriptor's object if it is a T, and otherwise fails with refusal.
func as[T any](d *descriptor, refusal errno) (T, error) {
	o, ok := d.object.(T)
	if !ok {
		return o, refusal
	}
	return o, nil
}

// A table numbers a guest's descriptors.
type table struct {
	mu    sync.Mutex
	slots []*descriptor
	used  int // slots that are filled or promised
	limit int
}

// get returns the descriptor if it is open and has the wanted rights.
func (t *table) get(fd uint32, wanted rights) (*descriptor, error) {
	t.mu.Lock()
	d := t.at(fd)
	t.mu.Unlock()
	if d == nil {
		return nil, errBadFD
	}
	return d, d.require(wanted)
}

func (t *table) at(fd uint32) *descriptor {
	if uint64(fd) >= uint64(len(t.slots)) {
		return nil
	}
	return t.slots[fd]
}

// add gives the lowest free number to the descriptor that open makes.
// At the limit open is not called, so a refused call creates no file and drops no connection.
func (t *table) add(open func() (*descriptor, error)) (uint32, error) {
	t.mu.Lock()
	if t.used >= t.limit {
		t.mu.Unlock()
		return 0, errTooManyFDs
	}
	t.used++
	t.mu.Unlock()

	d, err := open()

	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && t.limit == 0 {
		err = errors.Join(errBadFD, d.object.Close()) // closeAll ran meanwhile
	}
	if err != nil {
		t.used--
		return 0, err
	}
	fd := slices.Index(t.slots, nil)
	if fd < 0 {
		fd, t.slots = len(t.slots), append(t.slots, nil)
	}
	t.slots[fd] = d
	return uint32(fd), nil
}

// renumber closes the descriptor to and moves from to its number. Both must be open.
func (t *table) renumber(from, to uint32) error {
	if from == to {
		_, err := t.get(from, 0)
		return err
	}
	return t.replace(from, to)
}

func (t *table) close(fd uint32) error { return t.replace(fd, fd) }

func (t *table) replace(from, to uint32) error {
	t.mu.Lock()
	moved, replaced := t.at(from), t.at(to)
	if moved == nil || replaced == nil {
		t.mu.Unlock()
		return errBadFD
	}
	t.slots[to] = moved
	t.slots[from] = nil
	t.used--
	t.mu.Unlock()
	return replaced.object.Close()
}

// closeAll closes every descriptor and refuses new ones.
func (t *table) closeAll() (err error) {
	t.mu.Lock()
	open := t.slots
	t.slots, t.limit = nil, 0
	t.mu.Unlock()
	for _, d := range open {
		if d != nil {
			err = errors.Join(err, d.object.Close())
		}
	}
	return err
}
