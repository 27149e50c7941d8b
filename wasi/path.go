package wasi

import "strings"

// A directory resolves paths that stay beneath it, and refuses all others with errNotCapable.
// Only a *hostDir can be changed.
type directory interface {
	object
	open(path string, how openRequest) (object, filetype, error)
	statAt(path string, follow bool) (filestat, error)
	readlink(path string) (string, error)
	list(entries []dirent) ([]dirent, error) // appends
}

const lookupFollow = 1

// The flags of path_open.
const (
	openCreate = 1 << iota
	openDirectory
	openExclusive
	openTruncate

	allOpenFlags = 1<<iota - 1
)

type openRequest struct {
	oflags, fdflags     uint32
	follow, read, write bool
}

func (how openRequest) writes() bool  { return how.write || how.oflags&openTruncate != 0 }
func (how openRequest) mutates() bool { return how.writes() || how.oflags&openCreate != 0 }

// directory returns argument i, which its rights have shown to be a directory.
func (c *call) directory(i int) directory { return c.fd(i).object.(directory) }

func (c *call) follows(i int) bool { return c.u32(i)&lookupFollow != 0 }

func writable(dir directory) (*hostDir, error) {
	if host, ok := dir.(*hostDir); ok && !host.readOnly {
		return host, nil
	}
	return nil, errReadOnly
}

func pathOpen(c *call) error {
	parent := c.fd(0)
	inheritable := rights(parent.inheriting.Load())
	base, inheriting := rights(c.u64(4))&inheritable, rights(c.u64(5))&inheritable
	how := openRequest{
		oflags: c.u32(3), fdflags: c.u32(6),
		follow: c.follows(1), read: base&rightRead != 0, write: base&rightWrite != 0,
	}
	if err := how.check(parent, base); err != nil {
		return err
	}
	dir, path := c.directory(0), c.path(2)
	if _, err := writable(dir); err != nil {
		if how.mutates() {
			return err
		}
		base &^= mutatingRights
	}
	opened, err := c.files.add(func() (*descriptor, error) {
		o, kind, err := dir.open(path, how)
		if err != nil {
			return nil, err
		}
		d := newDescriptor(o, kind, base&fileRights, 0)
		if _, ok := o.(directory); ok {
			d = newDescriptor(o, kind, base&directoryRights, inheriting)
		}
		d.flags.Store(how.fdflags)
		return d, nil
	})
	if err == nil {
		c.put32(7, opened)
	}
	return err
}

func (how openRequest) check(parent *descriptor, granted rights) error {
	if how.oflags&^allOpenFlags != 0 || how.fdflags&^allFlags != 0 ||
		how.oflags&openDirectory != 0 && how.oflags&(openCreate|openTruncate) != 0 {
		return errInvalid
	}
	var needed rights
	if how.oflags&openCreate != 0 {
		needed |= rightCreateFile
	}
	// Go guests drop a folder's right to truncate, but keep the right to resize the file once open.
	if how.oflags&openTruncate != 0 && !(how.write && granted&rightSetSize != 0) {
		needed |= rightPathSetSize
	}
	// WASI ties no right to flagSync, and its test suite uses that flag without one.
	if how.fdflags&flagReadSync != 0 || how.fdflags&flagDataSync != 0 && parent.require(rightDatasync) != nil {
		needed |= rightSync
	}
	return parent.require(needed)
}

func pathFilestatGet(c *call) error {
	stat, err := c.directory(0).statAt(c.path(2), c.follows(1))
	if err == nil {
		stat.encode(c.bytes(3))
	}
	return err
}

func pathSetTimes(c *call) error {
	dir, err := writable(c.directory(0))
	if err != nil {
		return err
	}
	path := c.path(2)
	old, err := dir.statAt(path, c.follows(1))
	if err != nil {
		return err
	}
	times, err := timeChange{c.u64(3), c.u64(4), c.u64(5)}.resolve(c.clock.wallTime())
	if err != nil {
		return err
	}
	if old.kind == typeSymlink {
		return dir.setLinkTimes(path, times)
	}
	return rootError(dir.root.Chtimes(path, times[0], times[1]), path)
}

func pathReadlink(c *call) error {
	target, err := c.directory(0).readlink(c.path(1))
	if err == nil {
		c.put32(3, uint32(copy(c.bytes(2), target)))
	}
	return err
}

func changePath(change func(*hostDir, string) error) func(*call) error {
	return func(c *call) error {
		dir, err := writable(c.directory(0))
		if err != nil {
			return err
		}
		return change(dir, c.path(1))
	}
}

// pathSymlink refuses absolute targets: the guest could not follow them, and a host program would.
func pathSymlink(c *call) error {
	dir, err := writable(c.directory(1))
	if err != nil {
		return err
	}
	target, path := c.path(0), c.path(2)
	if strings.HasPrefix(target, "/") {
		return errNotCapable
	}
	return rootError(dir.root.Symlink(target, path), path)
}

func pathLink(c *call) error {
	if c.follows(1) {
		return errInvalid
	}
	return c.relink((*hostDir).link, 2, 3)
}

func pathRename(c *call) error { return c.relink((*hostDir).rename, 1, 2) }

// relink needs both folders writable: a link to a read-only file from a writable folder would be a way to write it.
func (c *call) relink(op func(*hostDir, string, *hostDir, string) error, pathArg, targetArg int) error {
	to, err := writable(c.directory(targetArg))
	if err != nil {
		return err
	}
	from, err := writable(c.directory(0))
	if err != nil {
		return errCrossDevice
	}
	return op(from, c.path(pathArg), to, c.path(targetArg+1))
}
