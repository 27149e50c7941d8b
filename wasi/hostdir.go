package wasi

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const newFileMode = 0o666

// isSealed recognizes the mode of the code cache's files, which are run as machine code.
// No guest may make such a file or write to one, even if the host runs as root.
func isSealed(mode fs.FileMode) bool {
	if runtime.GOOS == "windows" {
		return mode == 0o444 // the read-only attribute
	}
	return mode == 0o500
}

// A hostDir is a folder of the host's. Every path is resolved by its os.Root,
// which is what keeps symlinks, ".." and concurrent renames from leading out.
type hostDir struct {
	root     *os.Root
	readOnly bool
	handle   atomic.Pointer[os.File] // the folder itself, opened on demand
	closing  sync.RWMutex            // read-locked while the handle's number is in use
}

// rootError translates the errors that os.Root makes up itself, which have no errno.
func rootError(err error, path string) error {
	if err == nil {
		return nil
	}
	if _, fromSystem := hostErrno(err); fromSystem || errors.Is(err, fs.ErrClosed) {
		return err
	}
	if path == "" {
		return errNoEntry
	}
	return errNotCapable
}

func (d *hostDir) self() (*os.File, error) {
	if handle := d.handle.Load(); handle != nil {
		return handle, nil
	}
	handle, err := d.root.Open(".")
	if err == nil && !d.handle.CompareAndSwap(nil, handle) {
		return d.handle.Load(), handle.Close()
	}
	return handle, err
}

func (d *hostDir) Close() error {
	d.closing.Lock()
	defer d.closing.Unlock()
	err := d.root.Close()
	if handle := d.handle.Load(); handle != nil {
		err = errors.Join(err, handle.Close())
	}
	return err
}

func (d *hostDir) stat() (filestat, error) { return d.statAt(".", false) }

func (d *hostDir) statAt(path string, follow bool) (filestat, error) {
	if stat, done, err := d.quickStat(path, follow); done {
		return stat, err
	}
	lookup := d.root.Lstat
	if follow {
		lookup = d.root.Stat
	}
	stat, err := statOf(lookup(path))
	return stat, rootError(err, path)
}

func (d *hostDir) readlink(path string) (string, error) {
	target, err := d.root.Readlink(path)
	return target, rootError(err, path)
}

func (d *hostDir) mkdir(path string) error { return rootError(d.root.Mkdir(path, 0o777), path) }

func (d *hostDir) Sync() error {
	handle, err := d.self()
	if err != nil {
		return err
	}
	return handle.Sync()
}

func (d *hostDir) setTimes(times [2]time.Time) error {
	if d.readOnly {
		return errReadOnly
	}
	return d.root.Chtimes(".", times[0], times[1])
}

func (d *hostDir) list(entries []dirent) ([]dirent, error) {
	folder, err := d.root.Open(".") // afresh, for a position of its own
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	for {
		infos, err := folder.Readdir(256)
		for _, info := range infos {
			stat, _ := statOf(info, nil)
			entries = append(entries, dirent{info.Name(), stat.inode, stat.kind})
		}
		if err == io.EOF {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (d *hostDir) open(path string, how openRequest) (object, filetype, error) {
	exclusive := how.oflags&(openCreate|openExclusive) == openCreate|openExclusive
	if !how.follow && !exclusive {
		// os.Root always follows. Losing a race here follows a link, but never out of the folder.
		if stat, err := d.statAt(path, false); err == nil && stat.kind == typeSymlink {
			return nil, 0, errLoop
		}
	}
	if how.oflags&openDirectory != 0 {
		return d.openDirectory(path, how)
	}
	if how.oflags&openCreate != 0 && strings.HasSuffix(path, "/") {
		return nil, 0, errIsDir
	}
	file, done, err := d.quickOpen(path, how.hostFlags())
	if !done {
		file, err = d.root.OpenFile(path, how.hostFlags(), newFileMode)
	}
	if err != nil {
		return nil, 0, rootError(err, path)
	}
	o, kind, err := adopt(file, how)
	if o == nil {
		file.Close()
	}
	if kind == typeDirectory {
		return d.openDirectory(path, how)
	}
	return o, kind, err
}

// adopt wraps a file that is not a directory.
func adopt(file *os.File, how openRequest) (object, filetype, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	kind := typeOf(info.Mode())
	switch {
	case kind == typeDirectory:
		return nil, kind, nil
	case kind == typeUnknown || kind == typeCharDevice:
		o, err := openedStream(file)
		return o, kind, err
	case how.writes() && isSealed(info.Mode()):
		return nil, 0, errAccess
	case how.oflags&openTruncate != 0 && kind == typeRegular && !isFresh(info):
		if err := file.Truncate(0); err != nil {
			return nil, 0, err
		}
	}
	regular := &hostFile{File: file}
	if how.fdflags&flagAppend != 0 {
		if err := regular.setAppend(true); err != nil {
			return nil, 0, err
		}
	}
	return regular, kind, nil
}

// isFresh says that truncating a file would change nothing, not even its time by more than
// a tick of the kernel's clock. It would still make ext4 flush the file when it is closed.
func isFresh(info fs.FileInfo) bool {
	return info.Size() == 0 && time.Since(info.ModTime()).Abs() < 10*time.Millisecond
}

func (d *hostDir) openDirectory(path string, how openRequest) (object, filetype, error) {
	if path == "" {
		return nil, 0, errNoEntry
	}
	// The suffix makes os.Root refuse a FIFO, where it would otherwise block opening it.
	root, err := d.root.OpenRoot(path + "/.")
	if err != nil {
		return nil, 0, rootError(err, path)
	}
	if how.write {
		root.Close()
		return nil, 0, errIsDir
	}
	return &hostDir{root: root, readOnly: d.readOnly}, typeDirectory, nil
}

// hostFlags leaves out O_APPEND, with which an os.File refuses WriteAt for good, and O_TRUNC,
// which must wait until adopt has seen the file's mode.
func (how openRequest) hostFlags() int {
	flags := os.O_RDONLY
	switch {
	case how.writes() && how.read:
		flags = os.O_RDWR
	case how.writes():
		flags = os.O_WRONLY
	}
	if how.oflags&openCreate != 0 {
		flags |= os.O_CREATE
		if how.oflags&openExclusive != 0 {
			flags |= os.O_EXCL
		}
	}
	if how.fdflags&syncFlags != 0 {
		flags |= os.O_SYNC
	}
	return flags | alwaysOpenFlags
}

// A hostFile is a file that never makes its reader or writer wait.
type hostFile struct {
	*os.File
	seekToEnd atomic.Bool // appends where the system cannot be told to
}

func (f *hostFile) stat() (filestat, error)              { return statOf(f.Stat()) }
func (f *hostFile) read(_ waiter, p []byte) (int, error) { return f.Read(p) }

func (f *hostFile) write(_ waiter, p []byte) (int, error) {
	if f.seekToEnd.Load() {
		if _, err := f.Seek(0, io.SeekEnd); err != nil {
			return 0, err
		}
	}
	return f.Write(p)
}
