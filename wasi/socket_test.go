//go:build linux || darwin

package wasi

import (
	"io"
	"net"
	"syscall"
	"testing"
)

func TestListener(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	defer listener.Close()
	g := newGuest(t, Config{Listeners: []syscall.Conn{listener}})
	const fd, peek, waitAll, shutWrite = 3, 1, 2, 2
	g.want(errBadFD, "fd_prestat_get", args{fd, resultAt})
	g.wantDeadline("sock_accept", args{fd, 0, resultAt})
	g.must("fd_fdstat_set_flags", args{fd, flagNonblock})
	g.want(errAgain, "sock_accept", args{fd, 0, resultAt})

	client, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	defer client.Close()
	equal(t, g.poll(readable(fd)), "0")
	g.must("sock_accept", args{fd, 0, resultAt})
	conn, buffer := g.result32(), g.buffer(4)
	receive := func(flags uint64) string {
		g.must("sock_recv", args{conn}, g.vectors(buffer), args{flags, resultAt, resultAt + 4})
		return g.contents(buffer, g.result32())
	}
	g.wantDeadline("fd_read", args{conn}, g.vectors(buffer), args{resultAt})
	io.WriteString(client, "pi")
	equal(t, receive(peek), "pi")
	go io.WriteString(client, "ng")
	equal(t, receive(waitAll), "ping")

	g.must("sock_send", args{conn}, g.vectors(g.text("po"), g.text("ng")), args{0, resultAt})
	g.must("sock_shutdown", args{conn, shutWrite})
	reply, err := io.ReadAll(client)
	check(t, err)
	equal(t, string(reply), "pong")

	g.must("fd_close", args{fd})
	check(t, listener.Close()) // it was still the host's
}
