//go:build amd64

package native

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/windows"
)

// executable is a section that is mapped twice: to be executed, and to be written.
type executable struct{ start, alias Address }

// sectionReserve is SEC_RESERVE, which leaves a section's pages uncommitted.
const sectionReserve = 0x4000000

func mapExecutable(size uint64) (*executable, Address, error) {
	section, err := windows.CreateFileMapping(windows.InvalidHandle, nil, windows.PAGE_EXECUTE_READWRITE|sectionReserve, uint32(size>>32), uint32(size), nil)
	if err != nil {
		return nil, 0, os.NewSyscallError("CreateFileMapping", err)
	}
	defer windows.CloseHandle(section)
	start, err := windows.MapViewOfFile(section, windows.FILE_MAP_READ|windows.FILE_MAP_EXECUTE, 0, 0, uintptr(size))
	if err != nil {
		return nil, 0, os.NewSyscallError("MapViewOfFile", err)
	}
	alias, err := windows.MapViewOfFile(section, windows.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		windows.UnmapViewOfFile(start)
		return nil, 0, os.NewSyscallError("MapViewOfFile", err)
	}
	return &executable{Address(start), Address(alias)}, Address(start), nil
}

func (e *executable) write(offset uint64, code []byte) error {
	size := uint64(len(code))
	if size == 0 {
		return nil
	}
	if err := sysProtect(e.alias+offset, size, true); err != nil {
		return err
	}
	copy(Slice[byte](e.alias+offset, size), code)
	_, err := windows.VirtualAlloc(uintptr(e.start+offset), uintptr(size), windows.MEM_COMMIT, windows.PAGE_EXECUTE_READ)
	return os.NewSyscallError("VirtualAlloc", err)
}

func (e *executable) storeWord(offset, word uint64) {
	atomic.StoreUint64(At[uint64](e.alias+offset), word)
}

func (e *executable) discard(offset, size uint64) { sysDiscard(e.alias+offset, size) }
