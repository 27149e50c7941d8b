//go:build !linux && !darwin

package wasi

// On other systems, os.Root and goroutines do everything that they can, and the rest is unsupported.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	alwaysOpenFlags       = 0
	errNotEmpty     errno = 55
)

func (*filestat) addHostDetails(fs.FileInfo)                    {}
func (*hostDir) quickStat(string, bool) (filestat, bool, error) { return filestat{}, false, nil }
func (*hostDir) setLinkTimes(string, [2]time.Time) error        { return errUnsupported }
func (*hostFile) setTimes([2]time.Time) error                   { return errUnsupported }

func (f *hostFile) setAppend(on bool) error {
	f.seekToEnd.Store(on)
	return nil
}

func (d *hostDir) unlink(path string) error { return d.remove(path, false, errIsDir) }
func (d *hostDir) rmdir(path string) error  { return d.remove(path, true, errNotDir) }

func (d *hostDir) remove(path string, wantDirectory bool, mismatch errno) error {
	stat, err := d.statAt(path, false)
	if err != nil {
		return err
	}
	if (stat.kind == typeDirectory) != wantDirectory {
		return mismatch
	}
	if err = d.root.Remove(path); errors.Is(err, fs.ErrExist) {
		return errNotEmpty
	}
	return rootError(err, path)
}

func (d *hostDir) rename(path string, to *hostDir, newPath string) error {
	return d.withinOneRoot((*os.Root).Rename, path, to, newPath)
}

func (d *hostDir) link(path string, to *hostDir, newPath string) error {
	return d.withinOneRoot((*os.Root).Link, path, to, newPath)
}

func (d *hostDir) withinOneRoot(op func(*os.Root, string, string) error, path string, to *hostDir, newPath string) error {
	if filepath.Clean(d.root.Name()) != filepath.Clean(to.root.Name()) {
		return errCrossDevice
	}
	return rootError(op(d.root, path, newPath), path)
}

func openedStream(file *os.File) (object, error) { return &hostFile{File: file}, nil }

// borrowedStream has nothing better than what serves any Reader or Writer.
func borrowedStream(*os.File, filetype) (object, error) { return nil, nil }

func borrowedListener(syscall.Conn) (object, error) {
	return nil, errors.New("listeners need Linux or macOS")
}

func (w waiter) poll(_ []watch, arrival <-chan struct{}, timeout time.Duration) error {
	return w.sleep(arrival, timeout, nil)
}

func (*hostDir) quickOpen(string, int) (*os.File, bool, error) { return nil, false, nil }
