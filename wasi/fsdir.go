package wasi

import (
	"cmp"
	"hash/fnv"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
)

// An fsDir is a folder of an fs.FS. It resolves links itself, one name at a time,
// because an fs.FS such as os.DirFS would follow them anywhere.
type fsDir struct {
	fsys fs.FS
	name string
}

const maxSymlinks = 32

// resolve returns the name in d.fsys of what p refers to.
func (d *fsDir) resolve(p string, follow bool) (string, error) {
	switch {
	case p == "":
		return "", errNoEntry
	case strings.Contains(p, "\x00"):
		return "", errInvalid
	case p[0] == '/':
		return "", errNotCapable
	}
	at, links := d.name, 0
	for more := true; more; {
		var name string
		switch name, p, more = strings.Cut(p, "/"); name {
		case "", ".":
			continue
		case "..":
			if at == d.name {
				return "", errNotCapable
			}
			at = path.Dir(at)
			continue
		}
		next := path.Join(at, name)
		info, err := fs.Lstat(d.fsys, next)
		switch {
		case err != nil:
			return "", err
		case info.Mode().Type() == fs.ModeSymlink && (more || follow):
			if links++; links > maxSymlinks {
				return "", errLoop
			}
			if p, err = d.expand(next, p, more); err != nil {
				return "", err
			}
			more = true
		case more && !info.IsDir():
			return "", errNotDir
		default:
			at = next
		}
	}
	return at, nil
}

// expand returns what is left to resolve once a link is replaced by its target.
func (d *fsDir) expand(link, rest string, more bool) (string, error) {
	target, err := fs.ReadLink(d.fsys, link)
	switch {
	case err != nil:
		return "", err
	case path.IsAbs(target):
		return "", errNotCapable
	case more:
		return target + "/" + rest, nil
	}
	return target, nil
}

// fsInode stands in for inode numbers, by which guests tell files apart.
func fsInode(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64()
}

func fsStat(name string, info fs.FileInfo, err error) (filestat, error) {
	stat, err := statOf(info, err)
	stat.inode = fsInode(name)
	return stat, err
}

func (d *fsDir) Close() error            { return nil }
func (d *fsDir) stat() (filestat, error) { return d.statAt(".", false) }

func (d *fsDir) lookup(p string, follow bool) (name string, stat filestat, err error) {
	if name, err = d.resolve(p, follow); err != nil {
		return "", stat, err
	}
	info, err := fs.Lstat(d.fsys, name)
	stat, err = fsStat(name, info, err)
	return name, stat, err
}

func (d *fsDir) statAt(p string, follow bool) (filestat, error) {
	_, stat, err := d.lookup(p, follow)
	return stat, err
}

func (d *fsDir) readlink(p string) (string, error) {
	name, err := d.resolve(p, false)
	if err != nil {
		return "", err
	}
	return fs.ReadLink(d.fsys, name)
}

func (d *fsDir) list(entries []dirent) ([]dirent, error) {
	found, err := fs.ReadDir(d.fsys, d.name)
	for _, e := range found {
		entries = append(entries, dirent{e.Name(), fsInode(path.Join(d.name, e.Name())), typeOf(e.Type())})
	}
	return entries, err
}

func (d *fsDir) open(p string, how openRequest) (object, filetype, error) {
	name, stat, err := d.lookup(p, how.follow)
	switch {
	case err != nil:
		return nil, 0, err
	case stat.kind == typeSymlink:
		return nil, 0, errLoop
	case stat.kind == typeDirectory:
		return &fsDir{d.fsys, name}, typeDirectory, nil
	case how.oflags&openDirectory != 0:
		return nil, 0, errNotDir
	case stat.kind != typeRegular:
		return nil, 0, errUnsupported // a FIFO or a device could block beyond the context's reach
	}
	file, err := d.fsys.Open(name)
	if err != nil {
		return nil, 0, err
	}
	return &fsFile{fsys: d.fsys, name: name, file: file}, typeRegular, nil
}

// An fsFile gives random access to any fs.File. One that cannot seek, such as a member
// of a zip archive, is read forwards and opened again to go back.
type fsFile struct {
	fsys fs.FS
	name string

	mu       sync.Mutex
	file     fs.File
	closed   bool
	position int64 // the guest's
	consumed int64 // the file's own
}

func (f *fsFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	return f.file.Close()
}

func (f *fsFile) stat() (filestat, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := f.file.Stat()
	return fsStat(f.name, info, err)
}

func (f *fsFile) read(_ waiter, p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.readAt(p, f.position)
	f.position += int64(n)
	return n, err
}

func (f *fsFile) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.readAt(p, offset)
}

func (f *fsFile) readAt(p []byte, offset int64) (n int, err error) {
	if f.closed {
		return 0, errBadFD
	}
	if err := f.moveTo(offset); err != nil {
		return 0, err
	}
	for n < len(p) && err == nil {
		var more int
		more, err = f.file.Read(p[n:])
		n += more
	}
	f.consumed += int64(n)
	return n, err
}

func (f *fsFile) moveTo(offset int64) error {
	if offset == f.consumed {
		return nil
	}
	if file, ok := f.file.(io.Seeker); ok {
		if info, err := f.file.Stat(); err != nil || offset > info.Size() {
			return cmp.Or(err, io.EOF) // some files refuse to seek past their end
		}
		_, err := file.Seek(offset, io.SeekStart)
		if err == nil {
			f.consumed = offset
		}
		return err
	}
	if offset < f.consumed {
		reopened, err := f.fsys.Open(f.name)
		if err != nil {
			return err
		}
		f.file.Close()
		f.file, f.consumed = reopened, 0
	}
	skipped, err := io.CopyN(io.Discard, f.file, offset-f.consumed)
	f.consumed += skipped
	return err
}

func (f *fsFile) Seek(offset int64, whence int) (int64, error) {
	stat, err := f.stat()
	if err != nil {
		return 0, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	offset += [...]int64{io.SeekStart: 0, io.SeekCurrent: f.position, io.SeekEnd: int64(stat.size)}[whence]
	if offset < 0 {
		return 0, errInvalid
	}
	f.position = offset
	return offset, nil
}
