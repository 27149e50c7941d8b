package wasi

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// standardStream makes descriptor 0, 1 or 2. Whatever is behind it, the guest sees a stream:
// it cannot seek in the host's log file or truncate it.
func standardStream[T any](stream T, direction rights, wrap func(T, filetype) object) (*descriptor, error) {
	file, isFile := any(stream).(*os.File)
	if !isFile {
		return newDescriptor(wrap(stream, typeUnknown), typeUnknown, streamRights|direction, 0), nil
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	kind := typeUnknown
	err = raw.Control(func(fd uintptr) {
		if term.IsTerminal(int(fd)) {
			kind = typeCharDevice // which, with no right to seek, is what isatty looks for
		}
	})
	if err != nil {
		return nil, err
	}
	o, err := borrowedStream(file, kind)
	if o == nil && err == nil {
		o = wrap(stream, kind)
	}
	return newDescriptor(o, kind, streamRights|direction, 0), err
}

// An input makes any io.Reader pollable and interruptible by reading it on another goroutine.
// It reads only when the guest asks for data or polls for it.
type input struct {
	source io.Reader
	kind   filetype

	mu      sync.Mutex
	buffer  []byte
	unread  []byte        // within buffer
	err     error         // to report once unread is empty
	pending chan struct{} // while a Read is under way; closed when it returns
}

func newInput(source io.Reader, kind filetype) object { return &input{source: source, kind: kind} }

func (in *input) Close() error            { return nil }
func (in *input) stat() (filestat, error) { return filestat{kind: in.kind}, nil }

// isImmediate recognizes readers that are known never to wait.
func (in *input) isImmediate() bool {
	switch in.source.(type) {
	case *bytes.Reader, *bytes.Buffer, *strings.Reader:
		return true
	}
	return false
}

// probe reports what there is to read. If nothing, arrival is closed when that changes.
func (in *input) probe() (state readiness, arrival <-chan struct{}) {
	in.mu.Lock()
	defer in.mu.Unlock()
	arrival = in.request(0)
	return readiness{ready: arrival == nil, hangup: in.err != nil, available: uint64(len(in.unread))}, arrival
}

// request returns nil if there is data or an error, and otherwise has the source read. It needs mu.
// A wanted size of 0 asks for whatever is convenient.
func (in *input) request(wanted int) <-chan struct{} {
	if len(in.unread) > 0 || in.err != nil {
		return nil
	}
	if in.source == nil {
		in.err = io.EOF
		return nil
	}
	if in.pending != nil {
		return in.pending
	}
	if wanted == 0 {
		wanted = 4096
	}
	if wanted = min(wanted, stagingSize); len(in.buffer) < wanted {
		in.buffer = make([]byte, wanted)
	}
	if in.isImmediate() {
		in.unread, in.err = readSome(in.source, in.buffer[:wanted])
		return nil
	}
	in.pending = make(chan struct{})
	go in.fill(in.buffer[:wanted])
	return in.pending
}

func (in *input) fill(buffer []byte) {
	data, err := readSome(in.source, buffer)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.unread, in.err = data, err
	close(in.pending)
	in.pending = nil
}

// readSome returns data or an error: to a guest, a read of nothing means the end.
func readSome(source io.Reader, buffer []byte) ([]byte, error) {
	const maxEmptyReads = 100
	for range maxEmptyReads {
		if n, err := source.Read(buffer); n > 0 || err != nil {
			return buffer[:n], err
		}
	}
	return nil, io.ErrNoProgress
}

func (in *input) read(w waiter, p []byte) (int, error) {
	for {
		n, arrival, err := in.take(p)
		if arrival == nil {
			return n, err
		}
		if w.nonblocking {
			return 0, errAgain
		}
		if err := w.sleep(arrival, forever, nil); err != nil {
			return 0, err
		}
	}
}

func (in *input) take(p []byte) (n int, arrival <-chan struct{}, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if arrival = in.request(len(p)); arrival != nil {
		return 0, arrival, nil
	}
	if len(in.unread) == 0 {
		err, in.err = in.err, nil // a host may add more for the guest's next call
		return 0, nil, err
	}
	n = copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil, nil
}

// An output writes to any io.Writer on the guest's own goroutine, so that no Write outlives the call.
type output struct {
	sink io.Writer
	kind filetype
	mu   *sync.Mutex // shared by standard output and error, which are often one Writer
}

func outputsUnder(mu *sync.Mutex) func(io.Writer, filetype) object {
	return func(sink io.Writer, kind filetype) object { return &output{sink, kind, mu} }
}

func (out *output) Close() error            { return nil }
func (out *output) stat() (filestat, error) { return filestat{kind: out.kind}, nil }

func (out *output) write(w waiter, p []byte) (int, error) {
	// These two can wait on a reader for ever, and can be told to stop.
	switch sink := out.sink.(type) {
	case nil:
		return len(p), nil
	case *io.PipeWriter:
		defer w.onInterruption(func(reason error) { sink.CloseWithError(reason) })()
	case interface{ SetWriteDeadline(time.Time) error }:
		defer w.onInterruption(func(error) { sink.SetWriteDeadline(time.Unix(1, 0)) })()
	}
	out.mu.Lock()
	defer out.mu.Unlock()
	n, err := out.sink.Write(p)
	if err != nil {
		err = cmp.Or(w.interruption(), err)
	}
	return n, err
}
