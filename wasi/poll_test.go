package wasi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

type subscriptionRecord [subscriptionSize]byte

func after(d time.Duration) (s subscriptionRecord) {
	s[16] = clockMonotonic
	le.PutUint64(s[24:], uint64(d))
	return s
}

func readable(fd uint64) (s subscriptionRecord) {
	s[8], s[16] = eventRead, byte(fd)
	return s
}

func (g *guest) pollArgs(subscriptions ...subscriptionRecord) args {
	var in []byte
	for i, s := range subscriptions {
		s[0] = byte(i)
		in = append(in, s[:]...)
	}
	return args{g.text(string(in))[0], g.buffer(len(in))[0], uint64(len(subscriptions)), resultAt}
}

// poll describes the events, as in "0 2:badf 3:5B:hangup", by their subscriptions' positions.
func (g *guest) poll(subscriptions ...subscriptionRecord) string {
	g.t.Helper()
	call := g.pollArgs(subscriptions...)
	g.must("poll_oneoff", call)
	var events []string
	for i := range g.result32() {
		event := g.memory[call[1]+i*eventSize:]
		text := fmt.Sprint(event[0])
		if event[8] != 0 {
			text += ":" + errno(event[8]).Error()
		}
		if available := le.Uint64(event[16:]); available != 0 {
			text += fmt.Sprintf(":%dB", available)
		}
		if event[24] != 0 {
			text += ":hangup"
		}
		events = append(events, text)
	}
	return strings.Join(events, " ")
}

func (g *guest) wantDeadline(name string, parts ...args) {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.ctx, 10*time.Millisecond)
	defer cancel()
	hurried := *g
	hurried.ctx = ctx
	if result, err := hurried.try(name, parts...); !errors.Is(err, context.DeadlineExceeded) {
		g.t.Fatalf("%s = %v, %v; want the context's error", name, result, err)
	}
}

// forEachPipe tests with the host's descriptors and with plain Readers and Writers.
func forEachPipe(t *testing.T, test func(t *testing.T, r io.ReadCloser, w io.WriteCloser)) {
	for _, name := range []string{"os.Pipe", "blocking os.Pipe", "io.Pipe"} {
		t.Run(name, func(t *testing.T) {
			var r io.ReadCloser
			var w io.WriteCloser
			if r, w = io.Pipe(); name != "io.Pipe" {
				hostR, hostW, err := os.Pipe()
				check(t, err)
				if r, w = hostR, hostW; name == "blocking os.Pipe" {
					_, _ = hostR.Fd(), hostW.Fd() // which puts them in blocking mode, as inherited ones are
				}
			}
			defer r.Close()
			defer w.Close()
			test(t, r, w)
		})
	}
}

func TestPollOnStandardInput(t *testing.T) {
	forEachPipe(t, func(t *testing.T, r io.ReadCloser, w io.WriteCloser) {
		g := newGuest(t, Config{Stdin: r})
		equal(t, g.poll(readable(0), after(0)), "1")
		equal(t, g.poll(readable(0), after(5*time.Millisecond), after(time.Hour)), "1")
		g.must("fd_fdstat_set_flags", args{0, flagNonblock})
		g.want(errAgain, "fd_read", args{0}, g.vectors(g.buffer(8)), args{resultAt})

		time.AfterFunc(5*time.Millisecond, func() { io.WriteString(w, "hello") })
		equal(t, g.poll(after(time.Hour), readable(0)), "1:5B")
		equal(t, g.poll(after(0), readable(0), readable(9)), "0 1:5B 2:badf")
		equal(t, g.read(0, 2)+g.read(0, 8), "hello")
		w.Close()
		equal(t, g.poll(readable(0)), "0:hangup")
		equal(t, g.read(0, 8), "")
	})
}

func TestClockSubscriptions(t *testing.T) {
	g := newGuest(t, Config{})
	wake := g.now(clockMonotonic) + 3*time.Millisecond
	absolute := after(wake)
	absolute[40] = 1
	equal(t, g.poll(after(-1), absolute), "1")
	if now := g.now(clockMonotonic); now < wake {
		t.Errorf("woke at %v, before %v", now, wake)
	}
	g.want(errInvalid, "poll_oneoff", g.pollArgs())
}

func TestVirtualClocksFireOneByOneBesideAStream(t *testing.T) {
	forEachPipe(t, func(t *testing.T, r io.ReadCloser, _ io.WriteCloser) {
		g := newGuest(t, Config{Stdin: r, Deterministic: true})
		equal(t, g.poll(readable(0), after(time.Millisecond), after(time.Millisecond+1)), "1")
	})
}

func TestADeadlineInterruptsATrace(t *testing.T) {
	forEachPipe(t, func(t *testing.T, _ io.ReadCloser, w io.WriteCloser) {
		g := newGuest(t, Config{Trace: w})
		ctx, cancel := context.WithTimeout(g.ctx, 10*time.Millisecond)
		defer cancel()
		g.ctx = ctx
		path := g.text(strings.Repeat("x", maxPathLen))
		for range 64 { // more than a pipe holds
			g.want(errBadFD, "path_unlink_file", args{firstMount}, path)
		}
	})
}

func TestADeadlineInterruptsEveryWait(t *testing.T) {
	forEachPipe(t, func(t *testing.T, r io.ReadCloser, w io.WriteCloser) {
		g := newGuest(t, Config{Stdin: r})
		g.wantDeadline("poll_oneoff", g.pollArgs(after(time.Hour)))
		g.wantDeadline("poll_oneoff", g.pollArgs(readable(0)))
		g.wantDeadline("fd_read", args{0}, g.vectors(g.buffer(8)), args{resultAt})
		go io.WriteString(w, "kept")
		equal(t, g.read(0, 8), "kept")
	})
	forEachPipe(t, func(t *testing.T, _ io.ReadCloser, w io.WriteCloser) {
		g := newGuest(t, Config{Stdout: w})
		g.wantDeadline("fd_write", args{1}, g.vectors(g.buffer(1<<20)), args{resultAt})
	})
}

func TestCloseInterruptsARead(t *testing.T) {
	forEachPipe(t, func(t *testing.T, r io.ReadCloser, _ io.WriteCloser) {
		g := newGuest(t, Config{Stdin: r})
		time.AfterFunc(5*time.Millisecond, func() { g.system.Close() })
		if result, err := g.try("fd_read", args{0}, g.vectors(g.buffer(8)), args{resultAt}); err != errClosed && result != errBadFD {
			t.Errorf("fd_read = %v, %v", result, err)
		}
	})
}

func TestCloseInterruptsAWrite(t *testing.T) {
	interrupt := func(t *testing.T, r io.ReadCloser, w io.WriteCloser) {
		g := newGuest(t, Config{Stdout: w})
		go func() {
			r.Read(make([]byte, 1))
			g.system.Close()
		}()
		if result, err := g.try("fd_write", args{1}, g.vectors(g.buffer(1<<20)), args{resultAt}); err != errClosed {
			t.Errorf("fd_write = %v, %v", result, err)
		}
	}
	forEachPipe(t, interrupt)
	r, w := net.Pipe()
	interrupt(t, r, w)
}

// A queue has a length, as bytes.Reader does, but waits while that is zero.
type queue struct{ io.Reader }

func (queue) Len() int { return 0 }

func TestADeadlineInterruptsAReaderWithALength(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	g := newGuest(t, Config{Stdin: queue{r}})
	g.wantDeadline("fd_read", args{0}, g.vectors(g.buffer(8)), args{resultAt})
}

func TestLargeWritesArriveWhole(t *testing.T) {
	forEachPipe(t, func(t *testing.T, r io.ReadCloser, w io.WriteCloser) {
		sent, received := strings.Repeat("0123456", 1<<17), make(chan []byte)
		go func() {
			all, _ := io.ReadAll(r)
			received <- all
		}()
		newGuest(t, Config{Stdout: w}).write(1, sent)
		w.Close()
		equal(t, string(<-received) == sent, true)
	})
}

func TestWritingToAClosedPipe(t *testing.T) {
	forEachPipe(t, func(t *testing.T, r io.ReadCloser, w io.WriteCloser) {
		g := newGuest(t, Config{Stdout: w})
		r.Close()
		g.want(errPipe, "fd_write", args{1}, g.vectors(g.text("x")), args{resultAt})
	})
}

func TestDataComesBeforeAReadersError(t *testing.T) {
	g := newGuest(t, Config{Stdin: iotest.DataErrReader(io.MultiReader(strings.NewReader("ab"), iotest.ErrReader(errors.New("broken"))))})
	equal(t, g.read(0, 8), "ab")
	g.want(errIO, "fd_read", args{0}, g.vectors(g.buffer(8)), args{resultAt})
}
