package wasi

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	pipeAtomicSize = 512        // a pipe that polls as writable takes this much at once
	ioctlQueued    = 0x4004667f // FIONREAD
	timeOmitted    = -2         // UTIME_OMIT
	largeFiles     = 0
)

func otherTimes(s *syscall.Stat_t) (accessed, changed syscall.Timespec) {
	return s.Atimespec, s.Ctimespec
}

// futimens writes an omitted time back, since package unix has only futimes here.
func futimens(fd int, times *[2]unix.Timespec) error {
	var old unix.Stat_t
	if err := unix.Fstat(fd, &old); err != nil {
		return err
	}
	for i, kept := range [2]unix.Timespec{old.Atim, old.Mtim} {
		if times[i].Nsec == timeOmitted {
			times[i] = kept
		}
	}
	return unix.Futimes(fd, []unix.Timeval{unix.NsecToTimeval(times[0].Nano()), unix.NsecToTimeval(times[1].Nano())})
}

// These are shortcuts that only Linux has.

func quickWrite(int, []byte) int { return 0 }

func (*hostDir) quickStat(string, bool) (filestat, bool, error) { return filestat{}, false, nil }

func (*hostDir) quickOpen(string, int) (*os.File, bool, error) { return nil, false, nil }
