//go:build !unix

package cache

import "io/fs"

const cautiousOpen = 0

// isPrivate relies on the access list of the user's own folders.
func isPrivate(fs.FileInfo) bool { return true }
