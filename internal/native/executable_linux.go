package native

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// executable is a file in memory that is mapped twice: to be executed, and to be patched.
type executable struct {
	file  *os.File
	alias Address
}

func mapExecutable(size uint64) (*executable, Address, error) {
	file, err := sysMemoryFile("wrun-code", size)
	if err != nil {
		return nil, 0, err
	}
	const flags = unix.MAP_SHARED | unix.MAP_NORESERVE
	start, err := mmap(0, size, unix.PROT_READ|unix.PROT_EXEC, flags, file.Fd())
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	alias, err := mmap(0, size, unix.PROT_READ|unix.PROT_WRITE, flags, file.Fd())
	if err != nil {
		sysUnmap(start, size)
		file.Close()
		return nil, 0, err
	}
	return &executable{file, alias}, start, nil
}

// write goes through the file, which is quicker than a fault for each page, and can fail.
func (e *executable) write(offset uint64, code []byte) error {
	_, err := e.file.WriteAt(code, int64(offset))
	return err
}

func (e *executable) storeWord(offset, word uint64) {
	atomic.StoreUint64(At[uint64](e.alias+offset), word)
}

// discard may fail, which only leaves the pages allocated until the range is reused.
func (e *executable) discard(offset, size uint64) {
	unix.Fallocate(int(e.file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(offset), int64(size))
}
