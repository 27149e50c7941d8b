//go:build !linux

package native

import (
	"errors"
	"os"
)

// Only Linux is asked for huge pages, for pages ahead of their use, for files in memory,
// or which pages were written.

func sysAdviseHuge(Address, uint64, bool) bool { return false }

func sysCollapse(Address) {}

func sysPopulate(Address, uint64) {}

func sysMemoryFile(string, uint64) (*os.File, error) { return nil, errors.ErrUnsupported }

func sysMapReadOnly(*os.File, uint64) (Address, error) { return 0, errors.ErrUnsupported }

func sysMapCopy(*os.File, Address, uint64) error { return errors.ErrUnsupported }

type pageRun struct{ start, end uint64 }

func sysWrittenPages(start, _ Address, _ uint64, _ []pageRun) ([]pageRun, Address) { return nil, start }
