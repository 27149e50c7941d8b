//go:build unix

package main

import (
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// listen does without package net, whose resolver would make wrun a dynamically linked cgo program.
func listen(address netip.AddrPort) (listener *os.File, port int, err error) {
	ip, port := address.Addr().Unmap(), int(address.Port())
	family, local := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Port: port, Addr: ip.As16()})
	if ip.Is4() {
		family, local = unix.AF_INET, &unix.SockaddrInet4{Port: port, Addr: ip.As4()}
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, 0, err
	}
	listener = os.NewFile(uintptr(fd), address.String())
	if port, err = bind(fd, local); err != nil {
		listener.Close()
		return nil, 0, err
	}
	return listener, port, nil
}

func bind(fd int, local unix.Sockaddr) (port int, err error) {
	if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
		return 0, err
	}
	if err := unix.Bind(fd, local); err != nil {
		return 0, err
	}
	if err := unix.Listen(fd, unix.SOMAXCONN); err != nil {
		return 0, err
	}
	bound, err := unix.Getsockname(fd)
	switch bound := bound.(type) {
	case *unix.SockaddrInet4:
		port = bound.Port
	case *unix.SockaddrInet6:
		port = bound.Port
	}
	return port, err
}
