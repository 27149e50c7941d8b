//go:build unix

package cache

import (
	"io/fs"
	"os"
	"syscall"
)

// sealedMode is one that no guest's file can have, since WASI creates files without the
// right to execute and has no chmod. Package wasi refuses to write to a file that has it,
// which the system would let root do.
const sealedMode = 0o500

// cautiousOpen does not wait for a pipe.
const cautiousOpen = syscall.O_NONBLOCK

func isSealed(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode() == sealedMode
}

// makeWay has nothing to do where a rename replaces any file.
func makeWay(*os.Root, string) {}
