//go:build !unix

package cache

import (
	"io/fs"
	"os"
)

// sealedMode is Windows' read-only attribute, which WASI can neither set nor write through.
const sealedMode = 0o444

const cautiousOpen = 0

// isSealed leaves other users to the access list of the user's own folders.
func isSealed(info fs.FileInfo) bool { return info.Mode() == sealedMode }

// makeWay frees an entry's name, since a rename does not replace a read-only file. Removing
// alone would not do that on every file system while the entry is open.
func makeWay(root *os.Root, name string) {
	if aside := partialName(); root.Rename(name, aside) == nil {
		root.Remove(aside) // or eviction does
	}
}
