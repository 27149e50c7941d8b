package wasi

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wrun-project/wrun/jit"
)

func TestNothingIsGrantedByDefault(t *testing.T) {
	g := newGuest(t, Config{})
	g.must("environ_sizes_get", args{resultAt, resultAt + 4})
	equal(t, g.result64(), 0)
	g.want(errBadFD, "fd_prestat_get", args{firstMount, resultAt})
	equal(t, g.read(0, 8), "")
	g.write(1, "discarded")
	g.want(errNotSeekable, "fd_seek", args{1, 0, 0, resultAt})
	g.want(errNotSocket, "sock_shutdown", args{1, 1})
}

func TestArguments(t *testing.T) {
	g := newGuest(t, Config{Args: []string{"app", "", "é"}})
	g.must("args_sizes_get", args{resultAt, resultAt + 4})
	equal(t, g.result64(), 8<<32|3)
	g.must("args_get", args{0, 16})
	equal(t, string(g.memory[:24]), "\x10\x00\x00\x00\x14\x00\x00\x00\x15\x00\x00\x00\x00\x00\x00\x00app\x00\x00é\x00")
	g.want(errFault, "args_get", args{0, uint64(len(g.memory)) - 7})
}

func TestBadConfigsAreExplained(t *testing.T) {
	for want, config := range map[string]Config{
		"NUL":          {Args: []string{"a\x00"}},
		"KEY=VALUE":    {Env: []string{"HOME"}},
		"mounting /d":  {Mounts: []Mount{Dir("/d", t.TempDir()+"/missing")}},
		"guest path":   {Mounts: []Mount{{}}},
		"MaxOpenFiles": {MaxOpenFiles: 2},
		"listener":     {Listeners: []syscall.Conn{nil}},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func (g *guest) now(clock uint64) time.Duration {
	g.must("clock_time_get", args{clock, 0, resultAt})
	return time.Duration(g.result64())
}

func (g *guest) entropy() string {
	b := g.buffer(16)
	g.must("random_get", b)
	return g.contents(b, 16)
}

func TestClocksAndEntropyAreRealByDefault(t *testing.T) {
	g, other := newGuest(t, Config{}), newGuest(t, Config{})
	before := time.Now()
	if now := time.Unix(0, int64(g.now(clockRealtime))); now.Before(before) || now.After(time.Now()) {
		t.Errorf("the guest's time is %v", now)
	}
	time.Sleep(time.Millisecond)
	if earlier := g.now(clockMonotonic); newGuest(t, Config{}).now(clockMonotonic) < earlier {
		t.Error("a newer System's monotonic clock is behind")
	}
	if g.entropy() == other.entropy() {
		t.Error("two guests got the same random bytes")
	}
	g.want(errInvalid, "clock_time_get", args{4, 0, resultAt})
}

func TestDeterministicMode(t *testing.T) {
	observe := func(seed uint64) (string, time.Duration) {
		g := newGuest(t, Config{Deterministic: true, Seed: seed})
		equal(t, g.poll(after(time.Hour)), "0")
		return g.entropy(), g.now(clockRealtime)
	}
	bytes1, time1 := observe(1)
	again, timeAgain := observe(1)
	bytes2, _ := observe(2)
	if bytes1 != again || bytes1 == bytes2 || time1 != timeAgain {
		t.Errorf("random bytes %x, %x and %x; times %d and %d", bytes1, again, bytes2, time1, timeAgain)
	}
	equal(t, time1.Truncate(time.Second), virtualEpoch+time.Hour)
}

func TestAVirtualClockNeverGoesBack(t *testing.T) {
	g := newGuest(t, Config{Deterministic: true})
	for range 8 {
		before := g.now(clockMonotonic)
		if g.poll(after(forever)); g.now(clockMonotonic) <= before {
			t.Fatalf("the clock went back from %v", before)
		}
	}
}

func TestABadResultPointerPreventsTheEffect(t *testing.T) {
	var out strings.Builder
	g := newGuest(t, Config{Stdout: &out})
	end := uint64(len(g.memory))
	g.want(errFault, "fd_write", args{1}, g.vectors(g.text("x")), args{end - 3})
	g.want(errFault, "fd_write", args{1}, g.vectors(g.text("x"), args{end, 1}), args{resultAt})
	g.want(errFault, "fd_write", args{1, 0, 1 << 29, resultAt})
	equal(t, out.String(), "")
}

func TestRaise(t *testing.T) {
	g := newGuest(t, Config{})
	g.must("proc_raise", args{13})
	g.want(errInvalid, "proc_raise", args{31})
	_, err := g.try("proc_raise", args{6})
	if exit, ok := errors.AsType[*jit.Exit](err); !ok || exit.Code != 134 {
		t.Errorf("SIGABRT gave %v", err)
	}
}

func TestTrace(t *testing.T) {
	var trace strings.Builder
	g := newGuest(t, Config{Trace: &trace})
	g.write(1, "hello")
	g.call("path_unlink_file", args{9}, g.text("a\x1b[2J"))
	equal(t, trace.String(), "fd_write(fd=1, iovs=0x105[1]) = success size=5\n"+
		`path_unlink_file(fd=9, path="a\x1b[2J") = badf`+"\n")
}

func TestErrnoTables(t *testing.T) {
	equal(t, errNotCapable.Error(), "notcapable")
	for err, want := range map[error]string{
		syscall.EXDEV: "xdev", syscall.ENOTEMPTY: "notempty", syscall.ENAMETOOLONG: "nametoolong",
		syscall.ENOMEM: "nomem", syscall.ENOTSOCK: "notsock", syscall.EPERM: "perm", syscall.EMSGSIZE: "msgsize",
		&fs.PathError{Err: fs.ErrNotExist}: "noent", errors.New("other"): "io",
	} {
		equal(t, errnoOf(err).Error(), want)
	}
}

// Go guests never wake from a sleep if this clock is negative as an int64.
func TestTheMonotonicClockInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuest(t, Config{})
		g.must("clock_time_get", args{clockMonotonic, 0, resultAt})
		before := int64(g.result64())
		time.Sleep(time.Hour)
		g.must("clock_time_get", args{clockMonotonic, 0, resultAt})
		if after := int64(g.result64()); before <= 0 || after-before != int64(time.Hour) {
			t.Errorf("an hour passed from %d to %d", before, after)
		}
	})
}

func TestAMountsNameHasNoFinalSlash(t *testing.T) {
	for given, want := range map[string]string{
		"a/": "a", "./a//./": "./a", "./": ".", "/": "/", "/.": "/", "../": "..", "a/..": "a/..", "/a//b.": "/a//b.",
	} {
		g := newGuest(t, Config{Mounts: []Mount{Dir(given, t.TempDir())}})
		g.must("fd_prestat_get", args{firstMount, resultAt})
		name := g.buffer(int(g.result64() >> 32))
		g.must("fd_prestat_dir_name", args{firstMount}, name)
		equal(t, g.contents(name, name[1]), want)
	}
}
