package cache

import (
	"errors"
	"io"
	"math/rand"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/quick"
	"testing/synctest"
	"time"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f Folder) pathOf(key Key) string { return filepath.Join(f.Path, key.fileName()) }

// plant makes a sealed entry with any contents.
func plant(t *testing.T, f Folder, key Key, contents []byte) {
	t.Helper()
	check(t, f.replace(key, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	}))
}

func sampleCode(function uint32) *abi.Code {
	return &abi.Code{Bytes: []byte{1, 2, byte(function)}, FrameSize: 8, Calls: []abi.DirectCall{{At: 1, Func: function}}}
}

func save(f Folder, key Key, functions ...uint32) error {
	e := f.Open(key)
	defer e.Close()
	for _, function := range functions {
		e.Add(function, sampleCode(function))
	}
	return e.Save()
}

// held returns the functions below 10 that an entry has, all of which must be intact.
func held(t *testing.T, f Folder, key Key) (functions []uint32) {
	t.Helper()
	e := f.Open(key)
	defer e.Close()
	for function := range uint32(10) {
		if code := e.Load(function); code != nil {
			if functions = append(functions, function); !reflect.DeepEqual(code, sampleCode(function)) {
				t.Errorf("function %d is %v", function, code)
			}
		}
	}
	return functions
}

func wantHeld(t *testing.T, f Folder, key Key, want ...uint32) {
	t.Helper()
	if got := held(t, f, key); !slices.Equal(got, want) {
		t.Errorf("the entry holds %v, want %v", got, want)
	}
}

// This fails for a field of abi.Code that transfer has not been told of.
func TestRecordsKeepEveryField(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 20 {
		value, _ := quick.Value(reflect.TypeFor[abi.Code](), random)
		for _, field := range value.Fields() {
			if field.Kind() == reflect.Slice && field.Len() == 0 {
				field.SetZero()
			}
		}
		code := value.Addr().Interface().(*abi.Code)
		record := encode(code)
		if got := decode(record); !reflect.DeepEqual(got, code) {
			t.Fatalf("got %v, want %v", got, code)
		}
		if decode(record[:random.Intn(len(record))]) != nil {
			t.Error("a short record was decoded")
		}
	}
}

func TestRunsAddUp(t *testing.T) {
	f := Folder{Path: filepath.Join(t.TempDir(), "new")}
	check(t, save(f, Key{1}))
	if _, err := os.Stat(f.Path); err == nil {
		t.Error("an empty entry was written")
	}
	check(t, save(f, Key{1}, 5, 2))
	check(t, save(f, Key{1}, 3, 5))
	wantHeld(t, f, Key{1}, 2, 3, 5)
	check(t, os.Rename(f.pathOf(Key{1}), f.pathOf(Key{2})))
	wantHeld(t, f, Key{2})
}

func TestDamageIsNoticedAndRepaired(t *testing.T) {
	f, key := Folder{Path: t.TempDir()}, Key{1}
	check(t, save(f, key, 1, 2))
	intact := testkit.Must(os.ReadFile(f.pathOf(key)))
	for i := 0; i < len(intact); i += 3 {
		flipped := slices.Clone(intact)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{flipped, intact[:i]} {
			plant(t, f, key, damaged)
			if len(held(t, f, key)) > 1 {
				t.Errorf("damage at %d went unnoticed", i)
			}
			check(t, save(f, key, 3))
			held(t, f, key) // nor does copying give it a good checksum
			check(t, save(f, key, 1, 2))
			wantHeld(t, f, key, 1, 2, 3)
		}
	}
}

func TestOnlySealedEntriesAreRead(t *testing.T) {
	f, key := Folder{Path: filepath.Join(t.TempDir(), "new")}, Key{1}
	check(t, save(f, key, 1))
	modes := []os.FileMode{0o600, 0o666}
	if runtime.GOOS != "windows" {
		modes = append(modes, 0o400, 0o700, 0o520, 0o555)
		if mode := testkit.Must(os.Stat(f.Path)).Mode(); mode.Perm()&0o077 != 0 {
			t.Errorf("the folder has mode %v", mode)
		}
	}
	for _, mode := range modes {
		check(t, os.Chmod(f.pathOf(key), mode))
		wantHeld(t, f, key)
	}
	check(t, os.Chmod(f.pathOf(key), sealedMode))
	wantHeld(t, f, key, 1)
}

func TestFailedWriteLeavesTheOldEntry(t *testing.T) {
	f, key, full := Folder{Path: t.TempDir()}, Key{1}, errors.New("the disk is full")
	check(t, save(f, key, 1))
	err := f.replace(key, func(w io.Writer) error {
		w.Write(magic[:])
		wantHeld(t, f, key, 1) // as after a kill at this point
		return full
	})
	if wantHeld(t, f, key, 1); !errors.Is(err, full) || len(testkit.Must(os.ReadDir(f.Path))) != 1 {
		t.Errorf("got %v, and the files %v", err, testkit.Must(os.ReadDir(f.Path)))
	}
	if save(Folder{Path: f.pathOf(key)}, key, 1) == nil {
		t.Error("saved to a folder that is a file")
	}
}

func TestWritersAtOnce(t *testing.T) {
	f, key := Folder{Path: t.TempDir()}, Key{1}
	check(t, save(f, key, 9))
	var writers sync.WaitGroup
	for function := range uint32(8) {
		writers.Go(func() {
			for range 20 {
				// On Windows an entry is missing while it is replaced, so it need only be intact.
				err := save(f, key, function)
				if functions := held(t, f, key); runtime.GOOS != "windows" && (err != nil || !slices.Contains(functions, 9)) {
					t.Errorf("the first function is lost, or: %v", err)
				}
			}
		})
	}
	writers.Wait()
}

func TestEviction(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	age := func(path string, hours time.Duration) {
		check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-hours*time.Hour)))
	}
	for i := range byte(3) {
		check(t, save(f, Key{i}, 1))
		age(f.pathOf(Key{i}), time.Duration(10-i))
	}
	stays := map[string]bool{"notes.txt": true, "old" + partialSuffix: false, "new" + partialSuffix: true}
	for name := range stays {
		if check(t, os.WriteFile(filepath.Join(f.Path, name), make([]byte, 1000), 0o600)); name[:3] != "new" {
			age(filepath.Join(f.Path, name), 20)
		}
	}
	wantHeld(t, f, Key{0}, 1) // which is a use
	f.Limit = 3 * testkit.Must(os.Stat(f.pathOf(Key{0}))).Size()
	check(t, save(f, Key{3}, 1))
	for i, want := range [][]uint32{{1}, nil, {1}, {1}} {
		wantHeld(t, f, Key{byte(i)}, want...)
	}
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(f.Path, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
	if f.Limit = 10; save(f, Key{4}, 1) == nil {
		t.Error("saved an entry above the limit")
	}
}

func TestKeys(t *testing.T) {
	module := func(code, data, custom string) []byte {
		bytes := []byte("\x00asm\x01\x00\x00\x00")
		for _, section := range []string{"\x00" + custom, "\x0a" + code, "\x0b" + data} {
			bytes = append(append(bytes, section[0], byte(len(section)-1)), section[1:]...)
		}
		return bytes
	}
	key := testkit.Must(NewKey(module("a", "a", "a"), "fuel"))
	if testkit.Must(NewKey(module("a", "b", "b"), "fuel")) != key {
		t.Error("data or a custom section changed the key")
	}
	for _, other := range []Key{testkit.Must(NewKey(module("b", "a", "a"), "fuel")), testkit.Must(NewKey(module("a", "a", "aa"), "fuel")), testkit.Must(NewKey(module("a", "a", "a"), ""))} {
		if other == key {
			t.Error("the code, its offset or the settings did not change the key")
		}
	}
}

// Background work may end after its module has been closed.
func TestCodeAddedAfterCloseReplacesNothing(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	check(t, save(f, Key{}, 1, 2))
	e := f.Open(Key{})
	e.Close()
	e.Add(3, sampleCode(3))
	check(t, e.Save())
	wantHeld(t, f, Key{}, 1, 2)
}

func TestNewCodeIsSavedAtDoublingIntervals(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		e := f.Open(Key{})
		defer e.Close()
		for range 100 { // saving by hand does not lengthen the wait
			e.Add(1, sampleCode(1))
			check(t, e.Save())
		}
		e.Add(2, sampleCode(2))
		time.Sleep(firstSaveAfter + time.Millisecond)
		wantHeld(t, f, Key{}, 1, 2)
		e.Add(3, sampleCode(3))
		time.Sleep(2*firstSaveAfter - time.Millisecond)
		wantHeld(t, f, Key{}, 1, 2)
		time.Sleep(time.Second)
		wantHeld(t, f, Key{}, 1, 2, 3)
	})
}
