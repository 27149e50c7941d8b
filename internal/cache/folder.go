package cache

import (
	"cmp"
	"encoding/hex"
	"errors"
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

func (f Folder) pathOf(key Key) string {
	return filepath.Join(f.Path, hex.EncodeToString(key[:])+entrySuffix)
}

// open refuses a file that another user could have written, since it will be executed.
func (f Folder) open(key Key) (file *os.File, size int64, err error) {
	if file, err = os.OpenFile(f.pathOf(key), os.O_RDONLY|cautiousOpen, 0); err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !isPrivate(info) {
		file.Close()
		return nil, 0, cmp.Or(err, fs.ErrPermission)
	}
	if now := time.Now(); now.Sub(info.ModTime()) > grain {
		_ = os.Chtimes(file.Name(), now, now) // or it is evicted sooner
	}
	return file, info.Size(), nil
}

// replace puts a whole new entry in place, or none. It does not wait for the disk: what
// a power cut tears fails its checksums.
func (f Folder) replace(key Key, write func(io.Writer) error) error {
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(f.Path, "*"+partialSuffix)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), f.pathOf(key))
	}
	if err != nil {
		os.Remove(file.Name())
	}
	f.evict(filepath.Base(f.pathOf(key)))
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
