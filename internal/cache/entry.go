package cache

import (
	"bufio"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/wrun-project/wrun/internal/abi"
)

// firstSaveAfter is how long new code waits to be saved, in a process that may never
// close its modules. The wait doubles each time.
const firstSaveAfter = 5 * time.Second

// Entry is one module's cached code. It is safe for concurrent use.
type Entry struct {
	folder Folder
	key    Key

	saving sync.Mutex // before mu
	mu     sync.Mutex
	stored stored
	added  map[uint32][]byte // records, by function
	due    bool              // a timer will save
	wait   time.Duration
	closed bool
}

// stored is a file and its index. The zero value is empty.
type stored struct {
	file  *os.File
	index []location
}

type header struct {
	magic           [8]byte
	key             Key
	count, checksum uint32
}

type location struct{ function, offset, size, checksum uint32 }

var magic = [8]byte{'w', 'r', 'u', 'n', 'c', 'o', 'd', 'e'}

func checksum(b []byte) uint32 { return crc32.ChecksumIEEE(b) }

// Open returns the entry for a key, which is empty if the folder has no sound one.
func (f Folder) Open(key Key) *Entry {
	if path, err := filepath.Abs(f.Path); err == nil {
		f.Path = path // the process may move before it saves
	}
	return &Entry{folder: f, key: key, stored: f.read(key), added: map[uint32][]byte{}, wait: firstSaveAfter}
}

func (f Folder) read(key Key) stored {
	file, size, err := f.open(key)
	if err != nil {
		return stored{}
	}
	h := make([]header, 1)
	if _, err := io.ReadFull(file, bytesOf(h)); err == nil && h[0].magic == magic && h[0].key == key && int64(h[0].count) < size/16 {
		index := make([]location, h[0].count)
		if _, err := io.ReadFull(file, bytesOf(index)); err == nil && checksum(bytesOf(index)) == h[0].checksum && fits(index, size) {
			return stored{file, index}
		}
	}
	file.Close()
	return stored{}
}

// fits reports whether an index is in order, and claims no more bytes than its file has.
func fits(index []location, size int64) bool {
	for i, l := range index {
		if size -= int64(l.size); size < 0 || i > 0 && index[i-1].function >= l.function {
			return false
		}
	}
	return true
}

func (s stored) find(function uint32) (location, bool) {
	i, ok := slices.BinarySearchFunc(s.index, function, func(l location, f uint32) int { return cmp.Compare(l.function, f) })
	if !ok {
		return location{}, false
	}
	return s.index[i], true
}

// Load returns a function's saved code, with its calls unbound, or nil.
func (e *Entry) Load(function uint32) *abi.Code {
	e.mu.Lock()
	s := e.stored
	e.mu.Unlock()
	at, ok := s.find(function)
	if !ok {
		return nil
	}
	record := make([]byte, at.size)
	if _, err := s.file.ReadAt(record, int64(at.offset)); err != nil || checksum(record) != at.checksum {
		return nil
	}
	return decode(record)
}

// Add notes a function's code, for the next Save. It keeps nothing of code.
func (e *Entry) Add(function uint32, code *abi.Code) {
	record := encode(code)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	if e.added[function] = record; !e.due {
		// The timer is never stopped: if it is a testing/synctest bubble's, doing so from
		// outside would end the process.
		time.AfterFunc(e.wait, e.saveWhenDue)
		e.due, e.wait = true, 2*e.wait
	}
}

func (e *Entry) saveWhenDue() {
	e.mu.Lock()
	e.due = false
	e.mu.Unlock()
	_ = e.Save() // the code stays, for the next Save
}

// Save writes the entry if code was added, and then evicts others as needed.
func (e *Entry) Save() error {
	e.saving.Lock()
	defer e.saving.Unlock()
	e.mu.Lock()
	old, added := e.stored, maps.Clone(e.added)
	e.mu.Unlock()
	if len(added) == 0 {
		return nil
	}
	if err := e.folder.replace(e.key, func(w io.Writer) error { return e.write(w, old, added) }); err != nil {
		return fmt.Errorf("cannot write to the code cache: %w", err)
	}
	fresh := e.folder.read(e.key)
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.added, func(function uint32, _ []byte) bool { return added[function] != nil })
	e.stored = fresh
	old.close()
	return nil
}

// write copies old records with their old checksums, so that damage stays detectable.
func (e *Entry) write(w io.Writer, old stored, added map[uint32][]byte) error {
	index := slices.DeleteFunc(slices.Clone(old.index), func(l location) bool { return added[l.function] != nil })
	for function, record := range added {
		index = append(index, location{function: function, size: uint32(len(record)), checksum: checksum(record)})
	}
	slices.SortFunc(index, func(a, b location) int { return cmp.Compare(a.function, b.function) })
	h := []header{{magic: magic, key: e.key, count: uint32(len(index))}}
	size := int64(len(bytesOf(h)) + len(bytesOf(index)))
	for i := range index {
		index[i].offset = uint32(size)
		size += int64(index[i].size)
	}
	if limit := min(e.folder.limit(), 1<<32-1); size > limit {
		return fmt.Errorf("the entry needs %d bytes, and the limit is %d", size, limit)
	}
	h[0].checksum = checksum(bytesOf(index))
	out := bufio.NewWriterSize(w, 256<<10)
	out.Write(bytesOf(h))
	out.Write(bytesOf(index))
	for _, l := range index {
		record := added[l.function]
		if record == nil {
			at, _ := old.find(l.function)
			record = make([]byte, at.size)
			_, _ = old.file.ReadAt(record, int64(at.offset)) // a failure shows in the checksum
		}
		out.Write(record)
	}
	return out.Flush()
}

func (s stored) close() {
	if s.file != nil {
		s.file.Close()
	}
}

// Close drops what was not saved, and whatever is added later.
func (e *Entry) Close() {
	e.saving.Lock()
	defer e.saving.Unlock()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stored.close()
	e.stored, e.added, e.closed = stored{}, nil, true
}
