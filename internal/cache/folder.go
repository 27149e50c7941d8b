package cache

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultLimit is the size that a folder's entries are kept within.
const DefaultLimit = 1 << 30

const (
	entrySuffix   = ".wrun-code"
	partialSuffix = ".wrun-partial"
	// An entry's time stands for its last use, to within this. A partial file of this
	// age has lost its writer.
	grain = time.Hour
)

// Folder is where entries are kept. It is made when the first is saved.
type Folder struct {
	Path  string
	Limit int64 // in bytes; zero for DefaultLimit
}

func (f Folder) limit() int64 { return cmp.Or(f.Limit, DefaultLimit) }

func (k Key) fileName() string { return hex.EncodeToString(k[:]) + entrySuffix }

func partialName() string { return rand.Text() + partialSuffix }

// root opens the folder. The suffix refuses a pipe, which opening would wait for. Unlike
// others, the files of an os.Root can be replaced on Windows while they are open.
func (f Folder) root() (*os.Root, error) { return os.OpenRoot(f.Path + "/.") }

// sealedInfo fails for a file that a guest or another user could have written.
func sealedInfo(file *os.File) (fs.FileInfo, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !isSealed(info) {
		return nil, fmt.Errorf("%s must be this user's and have mode %#o, but has %#o: check the umask, or use a file system that keeps modes",
			filepath.Clean(file.Name()), sealedMode, info.Mode().Perm())
	}
	return info, nil
}

func (f Folder) open(key Key) (file *os.File, size int64, err error) {
	root, err := f.root()
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	if file, err = root.OpenFile(key.fileName(), os.O_RDONLY|cautiousOpen, 0); err != nil {
		return nil, 0, err
	}
	info, err := sealedInfo(file)
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	if now := time.Now(); now.Sub(info.ModTime()) > grain {
		_ = root.Chtimes(key.fileName(), now, now) // or it is evicted sooner
	}
	return file, info.Size(), nil
}

// replace puts a whole new entry in place, or none. It does not wait for the disk: what
// a power cut tears fails its checksums.
func (f Folder) replace(key Key, write func(io.Writer) error) error {
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return err
	}
	root, err := f.root()
	if err != nil {
		return err
	}
	defer root.Close()
	// The file is sealed from the start. Sealing it later would leave a guest time to open it.
	partial := partialName()
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, sealedMode)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	if _, err = sealedInfo(file); err == nil {
		err = write(file)
	}
	if err = errors.Join(err, file.Close()); err == nil {
		makeWay(root, key.fileName())
		err = root.Rename(partial, key.fileName())
	}
	if err != nil {
		root.Remove(partial)
	}
	f.evict(key.fileName())
	return err
}

// evict removes the entries used longest ago, and touches no file that is not wrun's.
// Others may be doing the same, so it ignores errors.
func (f Folder) evict(keep string) {
	files, _ := os.ReadDir(f.Path)
	var entries []fs.FileInfo
	total := int64(0)
	for _, file := range files {
		info, err := file.Info()
		switch name := file.Name(); {
		case err != nil:
		case strings.HasSuffix(name, partialSuffix) && time.Since(info.ModTime()) > grain:
			os.Remove(filepath.Join(f.Path, name))
		case strings.HasSuffix(name, entrySuffix):
			entries, total = append(entries, info), total+info.Size()
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, entry := range entries {
		if total > f.limit() && entry.Name() != keep {
			os.Remove(filepath.Join(f.Path, entry.Name()))
			total -= entry.Size()
		}
	}
}
