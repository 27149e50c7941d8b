package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/wrun-project/wrun/wasm"
)

// Key identifies everything that a module's machine code depends on.
type Key [sha256.Size]byte

// NewKey combines this build of the program, the compiler's settings and the module. It
// leaves out data and custom sections, on which code does not depend, except for the
// room that they take: code holds offsets into the module.
func NewKey(module []byte, settings string) (Key, error) {
	build, err := buildIdentity()
	if err != nil {
		return Key{}, err
	}
	h := sha256.New()
	h.Write(build[:])
	h.Write(binary.AppendUvarint(nil, uint64(len(settings))))
	io.WriteString(h, settings)
	for section := range wasm.Sections(module) {
		if h.Write(module[section.Start:section.Contents]); section.ID != wasm.CustomSection && section.ID != wasm.DataSection {
			h.Write(module[section.Contents:section.End])
		}
	}
	return Key(h.Sum(nil)), nil
}

// buildIdentity hashes the start of the executable, where Go's linker puts a digest of
// the whole, or else all of it.
var buildIdentity = sync.OnceValues(func() (Key, error) {
	file, err := openExecutable()
	if err != nil {
		return Key{}, err
	}
	defer file.Close()
	head, h := make([]byte, 16<<10), sha256.New()
	n, err := io.ReadFull(file, head)
	if h.Write(head[:n]); err == nil && !hasBuildID(head) {
		_, err = io.Copy(h, file)
	}
	// The executable may be some host that has loaded this code as a library.
	if info, ok := debug.ReadBuildInfo(); ok {
		io.WriteString(h, info.String())
	}
	return Key(h.Sum(nil)), err
})

func openExecutable() (*os.File, error) {
	if runtime.GOOS == "linux" { // where this holds even after the file is replaced
		return os.Open("/proc/self/exe")
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// hasBuildID looks for the four digests of 20 letters that the go command writes, in an
// ELF note or in text. Some builds put a fixed word there instead.
func hasBuildID(head []byte) bool {
	const digest, length = 20, 4*20 + 3
	for _, marker := range []string{"\x04\x00\x00\x00Go\x00\x00", "\xff Go build ID: \""} {
		_, id, _ := bytes.Cut(head, []byte(marker))
		if len(id) >= length && id[digest] == '/' && id[2*digest+1] == '/' && id[3*digest+2] == '/' {
			return true
		}
	}
	return false
}
