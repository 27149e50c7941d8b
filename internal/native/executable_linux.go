package native

import (
	"errors"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// executable is shared memory that is mapped twice: to be executed, and to be patched.
type executable struct {
	file  *os.File // nil if ulimit -f allows none so large
	alias Address
}

const shared = unix.MAP_SHARED | unix.MAP_NORESERVE

func mapExecutable(size uint64) (*executable, Address, error) {
	file, err := sysMemoryFile("wrun-code", size)
	if errors.Is(err, unix.EFBIG) {
		return mapWithoutFile(size)
	} else if err != nil {
		return nil, 0, err
	}
	start, err := mmap(0, size, unix.PROT_READ|unix.PROT_EXEC, shared, file.Fd())
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	alias, err := mmap(0, size, unix.PROT_READ|unix.PROT_WRITE, shared, file.Fd())
	if err != nil {
		sysUnmap(start, size)
		file.Close()
		return nil, 0, err
	}
	return &executable{file, alias}, start, nil
}

func mapWithoutFile(size uint64) (*executable, Address, error) {
	start, err := mmap(0, size, unix.PROT_READ|unix.PROT_EXEC, shared|unix.MAP_ANONYMOUS, noFile)
	if err != nil {
		return nil, 0, err
	}
	// Moving no bytes of a shared mapping makes a second view of it.
	alias, _, errno := unix.Syscall6(unix.SYS_MREMAP, uintptr(start), 0, uintptr(size), unix.MREMAP_MAYMOVE, 0, 0)
	if errno != 0 {
		sysUnmap(start, size)
		return nil, 0, os.NewSyscallError("mremap", errno)
	}
	if err := sysProtect(Address(alias), size, true); err != nil {
		sysUnmap(start, size)
		sysUnmap(Address(alias), size)
		return nil, 0, err
	}
	return &executable{alias: Address(alias)}, start, nil
}

// write prefers the file, which is quicker than a fault for each page, and can fail.
func (e *executable) write(offset uint64, code []byte) error {
	if e.file == nil {
		copy(Slice[byte](e.alias+offset, uint64(len(code))), code)
		return nil
	}
	_, err := e.file.WriteAt(code, int64(offset))
	return err
}

func (e *executable) storeWord(offset, word uint64) {
	atomic.StoreUint64(At[uint64](e.alias+offset), word)
}

// discard may fail, which only leaves the pages allocated until the range is reused.
func (e *executable) discard(offset, size uint64) {
	if e.file == nil {
		advise(e.alias+offset, size, unix.MADV_REMOVE)
		return
	}
	unix.Fallocate(int(e.file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(offset), int64(size))
}
