package native

import (
	"sync"

	"golang.org/x/sys/unix"
)

// The commands of membarrier(2) that make every running thread synchronize its context.
const (
	syncCore         = 1 << 5
	registerSyncCore = 1 << 6
)

var canSyncCores = sync.OnceValue(func() bool { return membarrier(registerSyncCore) == 0 })

// cleanCaches makes instruction fetch, on every processor, see a range that is not empty.
func cleanCaches(start, end Address)

// publishCode must come between writing code and telling any thread of it. The architecture
// asks the writer to clean the data cache and invalidate the instruction cache, and then each
// processor that is to run the code to discard what it has prefetched. A thread that is not
// running does so when the kernel returns to it.
func publishCode(start Address, size uint64) {
	if size == 0 {
		return
	}
	if cleanCaches(start, start+size); start == stubs.enter {
		// No stub runs before later code is published. Meanwhile the kernel can take its
		// milliseconds over registering.
		go canSyncCores()
		return
	}
	for canSyncCores() && membarrier(syncCore) == unix.ENOMEM {
	}
}

// publishBranch follows the replacement of one B or BL by another, which the architecture
// allows while other processors run it. They need not see the new one at once.
func publishBranch(at Address) { cleanCaches(at, at+4) }

// retireCode tells an emulator that a range may get other code: qemu before 8.1 ignores
// cache maintenance, but drops its translations of pages that stop being executable.
func retireCode(start Address, size uint64) {
	if code := Slice[byte](start, size); unix.Mprotect(code, unix.PROT_READ) == nil {
		// This joins the mappings that the first call split, so it needs no room.
		unix.Mprotect(code, unix.PROT_READ|unix.PROT_EXEC)
	}
}
