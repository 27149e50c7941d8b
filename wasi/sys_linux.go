package wasi

import (
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	pipeAtomicSize = 4096 // a pipe that polls as writable takes this much at once
	ioctlQueued    = unix.TIOCINQ
	timeOmitted    = unix.UTIME_OMIT
	largeFiles     = unix.O_LARGEFILE // which openat2 and os.Root leave out in a 32-bit process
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

// The shortcuts below take one to three system calls, where os.Root takes two for each name in
// the path. They follow no link and the kernel confines them; all else is left to os.Root.

// folderFD returns the folder's descriptor, or -1 once it is closed. The caller must hold closing.
func (d *hostDir) folderFD() int {
	handle, err := d.self()
	if err != nil {
		return -1
	}
	return int(handle.Fd())
}

func openBeneath(dir int, path string, flags int) (int, error) {
	how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	if flags&unix.O_CREAT != 0 {
		how.Mode = newFileMode
	}
	return unix.Openat2(dir, path, &how)
}

func (d *hostDir) quickOpen(path string, flags int) (file *os.File, done bool, err error) {
	d.closing.RLock()
	defer d.closing.RUnlock()
	fd, err := openBeneath(d.folderFD(), path, flags)
	if err != nil {
		return nil, err == unix.ENOENT, err
	}
	return os.NewFile(uintptr(fd), path), true, nil
}

func statBeneath(dir int, path string, host *unix.Stat_t) error {
	if path != ".." && !strings.Contains(path, "/") {
		return unix.Fstatat(dir, path, host, unix.AT_SYMLINK_NOFOLLOW)
	}
	fd, err := openBeneath(dir, path, unix.O_PATH|unix.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Fstat(fd, host)
}

func (d *hostDir) quickStat(path string, follow bool) (stat filestat, done bool, err error) {
	var host unix.Stat_t
	d.closing.RLock()
	err = statBeneath(d.folderFD(), path, &host)
	d.closing.RUnlock()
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
