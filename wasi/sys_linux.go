package wasi

import (
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	pipeAtomicSize = 4096 // a pipe that polls as writable takes this much at once
	ioctlQueued    = unix.TIOCINQ
)

func otherTimes(s *syscall.Stat_t) (accessed, changed syscall.Timespec) { return s.Atim, s.Ctim }

// futimens is utimensat with no path, which package unix cannot express.
func futimens(fd int, times *[2]unix.Timespec) error {
	if _, _, err := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, uintptr(unsafe.Pointer(times)), 0, 0, 0); err != 0 {
		return err
	}
	return nil
}

// quickWrite writes what fits at once, without changing the mode of a descriptor that others share.
// It returns 0 if the caller must poll and write instead.
func quickWrite(fd int, p []byte) int {
	n, _ := unix.Pwritev2(fd, [][]byte{p}, -1, unix.RWF_NOWAIT)
	return max(n, 0)
}

// quickStat answers the common cases in one or three system calls, where os.Root takes two for each
// name in the path. It follows no link and the kernel confines it; all else is left to os.Root.
func (d *hostDir) quickStat(path string, follow bool) (stat filestat, done bool, err error) {
	handle, err := d.self()
	if err != nil || path == ".." {
		return stat, false, nil
	}
	var host unix.Stat_t
	err = control(handle, func(dir int) error {
		if !strings.Contains(path, "/") {
			return unix.Fstatat(dir, path, &host, unix.AT_SYMLINK_NOFOLLOW)
		}
		fd, err := unix.Openat2(dir, path, &unix.OpenHow{
			Flags:   unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC,
			Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
		})
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return unix.Fstat(fd, &host)
	})
	if err != nil {
		return stat, err == unix.ENOENT, err
	}
	switch host.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		stat.kind = typeRegular
	case unix.S_IFDIR:
		stat.kind = typeDirectory
	case unix.S_IFLNK:
		stat.kind = typeSymlink
	}
	stat.device, stat.inode, stat.links, stat.size = uint64(host.Dev), host.Ino, uint64(host.Nlink), uint64(host.Size)
	stat.accessed = timestamp(time.Unix(host.Atim.Unix()))
	stat.modified = timestamp(time.Unix(host.Mtim.Unix()))
	stat.changed = timestamp(time.Unix(host.Ctim.Unix()))
	return stat, stat.kind != typeUnknown && !(follow && stat.kind == typeSymlink), nil
}
