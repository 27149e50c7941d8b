//go:build unix

package cache

import (
	"io/fs"
	"os"
	"syscall"
)

// cautiousOpen follows no link, and does not wait for a pipe.
const cautiousOpen = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o077 == 0
}
