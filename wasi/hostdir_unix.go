//go:build linux || darwin

package wasi

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Opening a FIFO must not wait for its other end, nor may a terminal become the host's own.
const alwaysOpenFlags = unix.O_NONBLOCK | unix.O_NOCTTY | largeFiles

// control runs op on a descriptor that cannot be closed meanwhile.
func control(conn syscall.Conn, op func(fd int) error) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var opErr error
	if raw.Control(func(fd uintptr) { opErr = op(int(fd)) }) != nil {
		return errBadFD
	}
	return opErr
}

func (f *hostFile) setAppend(on bool) error {
	return control(f, func(fd int) error {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err != nil {
			return err
		}
		if flags &^= unix.O_APPEND; on {
			flags |= unix.O_APPEND
		}
		_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags)
		return err
	})
}

func (f *hostFile) setTimes(times [2]time.Time) error {
	return control(f, func(fd int) error { return futimens(fd, timespecs(times)) })
}

func timespecs(times [2]time.Time) *[2]unix.Timespec {
	specs := [2]unix.Timespec{{Nsec: timeOmitted}, {Nsec: timeOmitted}}
	for i, t := range times {
		if !t.IsZero() {
			specs[i] = unix.NsecToTimespec(t.UnixNano())
		}
	}
	return &specs
}

func (s *filestat) addHostDetails(info fs.FileInfo) {
	if host, ok := info.Sys().(*syscall.Stat_t); ok {
		accessed, changed := otherTimes(host)
		s.device, s.inode, s.links = uint64(host.Dev), host.Ino, uint64(host.Nlink)
		s.accessed, s.changed = timestamp(time.Unix(accessed.Unix())), timestamp(time.Unix(changed.Unix()))
	}
}

// An entry is one name in an open folder. It serves the operations that os.Root lacks or gives
// other than POSIX's meaning. The name has no slash and is not "..", so a system call that
// does not follow links stays in that folder.
type entry struct {
	parent        int
	name          string
	wantDirectory bool // the path ended in a slash
}

// atEntry has os.Root resolve all of p but its last name.
func (d *hostDir) atEntry(p string, op func(entry) error) error {
	if p == "" {
		return errNoEntry
	}
	trimmed := strings.TrimRight(p, "/")
	folder, name := path.Split(trimmed)
	if name == "" || name == ".." {
		folder, name = p, "."
	}
	parent, err := d.self()
	if folder != "" && err == nil {
		if parent, err = d.root.OpenFile(folder, os.O_RDONLY|unix.O_DIRECTORY|alwaysOpenFlags, 0); err == nil {
			defer parent.Close()
		}
	}
	if err != nil {
		return rootError(err, p)
	}
	return control(parent, func(fd int) error { return op(entry{fd, name, trimmed != p}) })
}

// checkDirectory fails if wanted is set and the entry is missing or not a directory.
func (e entry) checkDirectory(wanted bool) error {
	if !wanted {
		return nil
	}
	var stat unix.Stat_t
	if err := unix.Fstatat(e.parent, e.name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return errNotDir
	}
	return nil
}

func (d *hostDir) unlink(path string) error {
	return d.atEntry(path, func(e entry) error {
		if err := e.checkDirectory(e.wantDirectory); err != nil {
			return err
		}
		err := unix.Unlinkat(e.parent, e.name, 0)
		if err == unix.EPERM && e.checkDirectory(true) == nil {
			return errIsDir // as WASI and Linux have it, but not macOS
		}
		return err
	})
}

func (d *hostDir) rmdir(path string) error {
	return d.atEntry(path, func(e entry) error { return unix.Unlinkat(e.parent, e.name, unix.AT_REMOVEDIR) })
}

func (d *hostDir) setLinkTimes(path string, times [2]time.Time) error {
	return d.atEntry(path, func(e entry) error {
		return unix.UtimesNanoAt(e.parent, e.name, timespecs(times)[:], unix.AT_SYMLINK_NOFOLLOW)
	})
}

func (d *hostDir) atEntries(path string, to *hostDir, newPath string, op func(old, new entry) error) error {
	return d.atEntry(path, func(old entry) error {
		return to.atEntry(newPath, func(new entry) error { return op(old, new) })
	})
}

func (d *hostDir) rename(path string, to *hostDir, newPath string) error {
	return d.atEntries(path, to, newPath, func(old, new entry) error {
		if err := old.checkDirectory(old.wantDirectory || new.wantDirectory); err != nil {
			return err
		}
		return unix.Renameat(old.parent, old.name, new.parent, new.name)
	})
}

func (d *hostDir) link(path string, to *hostDir, newPath string) error {
	return d.atEntries(path, to, newPath, func(old, new entry) error {
		if err := old.checkDirectory(old.wantDirectory); err != nil {
			return err
		}
		if err := new.checkDirectory(new.wantDirectory); err != nil {
			return err
		}
		return unix.Linkat(old.parent, old.name, new.parent, new.name, 0)
	})
}
