package wasi

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	pipeAtomicSize = 512        // a pipe that polls as writable takes this much at once
	ioctlQueued    = 0x4004667f // FIONREAD
	largeFiles     = 0
)

func otherTimes(s *syscall.Stat_t) (accessed, changed syscall.Timespec) {
	return s.Atimespec, s.Ctimespec
}

func futimens(fd int, times *[2]unix.Timespec) error {
	return unix.Futimes(fd, []unix.Timeval{unix.NsecToTimeval(times[0].Nano()), unix.NsecToTimeval(times[1].Nano())})
}

// These are shortcuts that only Linux has.

func quickWrite(int, []byte) int { return 0 }

func (*hostDir) quickStat(string, bool) (filestat, bool, error) { return filestat{}, false, nil }

func (*hostDir) quickOpen(string, int) (*os.File, bool, error) { return nil, false, nil }
