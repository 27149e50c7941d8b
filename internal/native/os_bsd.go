//go:build unix && !linux

package native

import "golang.org/x/sys/unix"

const anonymous = unix.MAP_PRIVATE | unix.MAP_ANON

// sysDiscard maps accessible pages afresh, since no advice makes them read as zero here.
func sysDiscard(at Address, size uint64) bool {
	_, err := mmap(at, size, unix.PROT_READ|unix.PROT_WRITE, anonymous|unix.MAP_FIXED, noFile)
	return err == nil
}
