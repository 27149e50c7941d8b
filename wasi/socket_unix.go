//go:build linux || darwin

package wasi

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A listener is the host's, and stays open when the guest closes it.
type listener struct {
	conn syscall.Conn
	fd   int // for polling only
}

func borrowedListener(conn syscall.Conn) (object, error) {
	if conn == nil {
		return nil, errors.New("it is nil")
	}
	l := &listener{conn: conn}
	return l, control(conn, func(fd int) error {
		l.fd = fd
		return unix.SetNonblock(fd, true) // as package net's are already
	})
}

func (l *listener) Close() error            { return nil }
func (l *listener) hostFD() int             { return l.fd }
func (l *listener) stat() (filestat, error) { return filestat{kind: typeSocket}, nil }

func (l *listener) accept(w waiter) (object, error) {
	var accepted int
	err := w.retry(l.fd, false, func() error {
		return control(l.conn, func(fd int) (err error) {
			syscall.ForkLock.RLock()
			defer syscall.ForkLock.RUnlock()
			if accepted, _, err = unix.Accept(fd); err == nil {
				unix.CloseOnExec(accepted)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	s := &socket{os.NewFile(uintptr(accepted), "socket"), accepted}
	if err := unix.SetNonblock(accepted, true); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// A socket is an accepted connection, in non-blocking mode.
type socket struct {
	file *os.File
	fd   int // for polling only
}

func (s *socket) Close() error                         { return s.file.Close() }
func (s *socket) hostFD() int                          { return s.fd }
func (s *socket) stat() (filestat, error)              { return filestat{kind: typeSocket}, nil }
func (s *socket) read(w waiter, p []byte) (int, error) { return s.receive(w, p, false) }

func (s *socket) receive(w waiter, p []byte, peek bool) (n int, err error) {
	flags := 0
	if peek {
		flags = unix.MSG_PEEK
	}
	err = w.retry(s.fd, false, func() error {
		return control(s.file, func(fd int) (err error) {
			n, _, err = unix.Recvfrom(fd, p, flags)
			return err
		})
	})
	return max(n, 0), err
}

func (s *socket) write(w waiter, p []byte) (int, error) {
	return w.writeAll(s.fd, p, func(p []byte) (n int, err error) {
		err = control(s.file, func(fd int) (err error) {
			n, err = unix.Write(fd, p)
			return err
		})
		return n, err
	})
}

func (s *socket) shutdown(read, write bool) error {
	how := unix.SHUT_RDWR
	if !write {
		how = unix.SHUT_RD
	} else if !read {
		how = unix.SHUT_WR
	}
	return control(s.file, func(fd int) error { return unix.Shutdown(fd, how) })
}
