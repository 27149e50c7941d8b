package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

const (
	// largeFile is the size from which a file is worth huge pages, and reading in parts.
	largeFile = 1 << 20
	// readAhead covers a section's header, and the name of a custom one.
	readAhead = 4 << 10
)

// readFile reads a module, except perhaps for its DWARF, which is zeros until readDWARF is
// called. It maps no file: a guest could change code that has been validated but not compiled.
func readFile(path string) (content []byte, readDWARF func(), err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && info.Size() >= largeFile && info.Size() <= wasm.MaxModuleSize {
		return readSections(file, int(info.Size()))
	}
	defer file.Close()
	if err != nil {
		return nil, nil, err
	}
	// A path may name an endless device or pipe.
	if size := info.Size(); size <= wasm.MaxModuleSize {
		content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if _, err := content.ReadFrom(io.LimitReader(file, wasm.MaxModuleSize+1)); err != nil || content.Len() <= wasm.MaxModuleSize {
			return content.Bytes(), nil, err
		}
	}
	return nil, nil, fmt.Errorf("%s: the file is larger than the limit of %s", path, formatSize(wasm.MaxModuleSize))
}

// readSections leaves the file open if it skips any.
func readSections(file *os.File, size int) (content []byte, readDWARF func(), err error) {
	content = make([]byte, size)
	native.PreferHugePages(content)
	read := 0
	readTo := func(end int) {
		if end = min(end, size); err == nil && end > read {
			_, err = file.ReadAt(content[read:end], int64(read))
			read = end
		}
	}
	var skipped [][2]int
	readTo(readAhead)
	for section := range wasm.Sections(content) {
		if section.End > read && isDWARF(section.ID, content[section.Contents:section.End]) {
			skipped, read = append(skipped, [2]int{read, section.End}), section.End
		}
		if section.End+readAhead/2 > read {
			readTo(section.End + readAhead)
		}
	}
	if readTo(size); err != nil || len(skipped) == 0 {
		file.Close()
		return content, nil, err
	}
	return content, func() {
		defer file.Close()
		for _, span := range skipped {
			_, _ = file.ReadAt(content[span[0]:span[1]], int64(span[0])) // damaged DWARF gives no lines
		}
	}, nil
}

func isDWARF(id byte, contents []byte) bool {
	const oneByteLength = 0x80
	return id == wasm.CustomSection && len(contents) > 0 && contents[0] < oneByteLength && bytes.HasPrefix(contents[1:], []byte(".debug_"))
}
