//go:build linux || darwin

package wasi

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A hostStream is a pipe, terminal, socket or device. Other processes may share its open file,
// so its blocking mode is left alone: it is read or written only when that will not block.
type hostStream struct {
	file    *os.File
	fd      int // for polling only; transfers go through file, which guards against Close
	kind    filetype
	owned   bool
	regular bool       // standard input or output that was redirected to a file
	mu      sync.Mutex // makes a readiness check and its transfer one step
}

func newHostStream(file *os.File) (*hostStream, error) {
	s := &hostStream{file: file}
	return s, control(file, func(fd int) error {
		var stat unix.Stat_t
		err := unix.Fstat(fd, &stat)
		s.fd, s.regular = fd, stat.Mode&unix.S_IFMT == unix.S_IFREG
		return err
	})
}

func openedStream(file *os.File) (object, error) {
	s, err := newHostStream(file)
	if err != nil {
		return nil, err
	}
	s.owned = true
	return s, nil
}

func borrowedStream(file *os.File, kind filetype) (object, error) {
	s, err := newHostStream(file)
	s.kind = kind
	return s, err
}

func (s *hostStream) hostFD() int { return s.fd }

func (s *hostStream) stat() (filestat, error) {
	if s.owned {
		return statOf(s.file.Stat())
	}
	return filestat{kind: s.kind}, nil
}

func (s *hostStream) Close() error {
	if s.owned {
		return s.file.Close()
	}
	return nil
}

// whenReady runs op if the descriptor is ready, and otherwise returns EAGAIN.
func (s *hostStream) whenReady(write bool, op func(fd int) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return control(s.file, func(fd int) error {
		if ready, err := pollFDs([]unix.PollFd{pollFor(fd, write)}, 0); err != nil {
			return err
		} else if ready == 0 {
			return unix.EAGAIN
		}
		return op(fd)
	})
}

func (s *hostStream) read(w waiter, p []byte) (n int, err error) {
	if s.regular {
		return s.file.Read(p)
	}
	err = w.retry(s.fd, false, func() error {
		return s.whenReady(false, func(fd int) (err error) {
			n, err = unix.Read(fd, p)
			return err
		})
	})
	return max(n, 0), err
}

func (s *hostStream) write(w waiter, p []byte) (int, error) {
	if s.regular {
		return s.file.Write(p)
	}
	n, err := w.writeAll(s.fd, p, s.writeSome)
	if err == unix.EPIPE {
		// Through os.File, a broken standard output ends the process as it ends any Go program.
		_, err = s.file.Write(p[n : n+1])
	}
	return n, err
}

func (s *hostStream) writeSome(p []byte) (n int, err error) {
	err = control(s.file, func(fd int) error {
		n = quickWrite(fd, p)
		return nil
	})
	if n > 0 || err != nil {
		return n, err
	}
	err = s.whenReady(true, func(fd int) (err error) {
		n, err = unix.Write(fd, p[:min(len(p), pipeAtomicSize)])
		return err
	})
	return n, err
}

// writeAll writes all of p through writeSome, which must not block.
func (w waiter) writeAll(fd int, p []byte, writeSome func([]byte) (int, error)) (done int, err error) {
	for done < len(p) && err == nil {
		err = w.retry(fd, true, func() error {
			n, err := writeSome(p[done:])
			done += max(n, 0)
			return err
		})
		if err == nil && done < len(p) {
			err = w.interruption()
		}
	}
	return done, err
}
