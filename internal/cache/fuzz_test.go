package cache

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/wrun-project/wrun/internal/testkit"
)

// mend makes the checksums of an entry's index and records right, as far as the file holds
// them, so that damage reaches the code behind the checks.
func mend(file []byte) {
	h := make([]header, 1)
	rest := file[copy(bytesOf(h), file):]
	index := make([]location, min(int(h[0].count&0xffff), len(rest)/len(bytesOf(make([]location, 1)))))
	copy(bytesOf(index), rest)
	for i, l := range index {
		if end := uint64(l.offset) + uint64(l.size); end <= uint64(len(file)) {
			index[i].checksum = checksum(file[l.offset:end])
		}
	}
	h[0].checksum = checksum(bytesOf(index))
	copy(file, bytesOf(h))
	copy(rest, bytesOf(index))
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// FuzzEntry checks that any file can be read in little memory, and then be added to.
func FuzzEntry(f *testing.F) {
	folder, key := Folder{Path: f.TempDir()}, Key{1}
	if err := save(folder, key, 1, 2, 5); err != nil {
		f.Fatal(err)
	}
	sound := testkit.Must(os.ReadFile(folder.pathOf(key)))
	f.Add(sound, false)
	for _, l := range []location{{function: 1, size: 1 << 30}, {function: 1, offset: 1<<32 - 1, size: 2}, {function: 5}, {function: 9, size: 8}} {
		file := slices.Clone(sound)
		copy(file[len(bytesOf(make([]header, 1))):], bytesOf([]location{l}))
		f.Add(file, true)
	}
	f.Fuzz(func(t *testing.T, file []byte, mended bool) {
		if file = slices.Clone(file); mended {
			mend(file)
		}
		plant(t, folder, key, file)
		allocated := allocatedBy(func() {
			e := folder.Open(key)
			defer e.Close()
			for function := range uint32(10) {
				if code := e.Load(function); code != nil && !bytes.Contains(file, encode(code)) {
					t.Errorf("function %d is %v, which the file does not hold", function, code)
				}
			}
			e.Add(7, sampleCode(7))
			check(t, e.Save())
			if code := e.Load(7); code == nil || !bytes.Equal(encode(code), encode(sampleCode(7))) {
				t.Errorf("the added function came back as %v", code)
			}
		})
		if allocated > 4<<20+50*uint64(len(file)) {
			t.Errorf("a file of %d bytes took %d of memory", len(file), allocated)
		}
	})
}
