package wasi

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm/text"
)

// A cachedModule returns a constant, and is cached in the folder "cache" of a mount.
type cachedModule struct{ mount, constant string }

// run returns the name of the entry that it wrote, which is empty if the cache had the code.
func (m cachedModule) run(t *testing.T) (written string) {
	t.Helper()
	binary, _, err := text.Compile("test.wat", []byte(`(module (func (export "f") (result i32) (i32.const `+m.constant+`)))`))
	check(t, err)
	before := m.entries(t)
	module, err := jit.Compile(binary, jit.WithTier(jit.TierOptimized), jit.WithCache(filepath.Join(m.mount, "cache")))
	check(t, err)
	defer module.Close()
	instance, err := module.Instantiate(t.Context(), nil)
	check(t, err)
	defer instance.Close()
	results, err := instance.Call(t.Context(), "f")
	check(t, err)
	equal(t, strings.TrimPrefix(results[0].String(), "i32:"), m.constant)
	check(t, module.SaveCache())
	for name, info := range m.entries(t) {
		if !os.SameFile(info, before[name]) {
			written = name
		}
	}
	return written
}

func (m cachedModule) entries(t *testing.T) map[string]os.FileInfo {
	paths, err := filepath.Glob(filepath.Join(m.mount, "cache", "*"))
	check(t, err)
	infos := map[string]os.FileInfo{}
	for _, path := range paths {
		file, err := os.Open(path) // on Windows, only an open file's Stat notes its identity at once
		check(t, err)
		infos["cache/"+filepath.Base(path)], err = file.Stat()
		check(t, err)
		check(t, file.Close())
	}
	return infos
}

func TestGuestCannotWriteTheCodeCache(t *testing.T) {
	mount := t.TempDir()
	one, two := cachedModule{mount, "1"}, cachedModule{mount, "2"}
	entry, other := one.run(t), two.run(t)
	if entry == "" {
		t.Skip("this process interprets, and so caches nothing")
	}
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", mount)}})
	fd := g.open(entry, 0, readRights)
	contents := g.read(fd, 1<<20)
	g.must("fd_close", args{fd})

	g.must("path_link", args{firstMount, 0}, g.text(entry), args{firstMount}, g.text("hard"))
	for _, path := range []string{entry, "hard"} {
		for _, how := range []args{{0, allRights}, {openCreate, allRights}, {openTruncate, allRights}, {openTruncate, readRights}} {
			_, result := g.tryOpen(firstMount, path, how[0], how[1])
			equal(t, result, errAccess)
		}
	}
	equal(t, one.run(t), "")

	// What a guest wrote is not run, even if every byte is right.
	g.must("path_unlink_file", args{firstMount}, g.text(entry))
	fd = g.open(entry, openCreate, allRights)
	g.write(fd, contents)
	g.must("fd_close", args{fd})
	equal(t, one.run(t), entry)

	g.must("path_unlink_file", args{firstMount}, g.text(entry))
	g.must("path_rename", args{firstMount}, g.text(other), args{firstMount}, g.text(entry))
	equal(t, one.run(t), entry)
}
