package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

const (
	// largeFile is the size from which a file is worth huge pages, and reading in parts.
	largeFile = 1 << 20
	// readAhead covers a section's header, and the name of a custom one.
	readAhead = 4 << 10
	// headSize is enough to tell what kind of file this is.
	headSize = 512
)

// readFile reads a module, except perhaps for its DWARF, which is zeros until readDWARF is
// called. It maps no file: a guest could change code that has been validated but not compiled.
func readFile(path string) (content []byte, readDWARF func(), err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	head, size, err := readHead(file)
	if err == nil && size >= largeFile {
		return readSections(file, size)
	}
	defer file.Close()
	if err != nil {
		return nil, nil, err
	}
	content, err = readRest(file, head, size)
	return content, nil, err
}

// readRest has a limit, since a path may name an endless device or pipe.
func readRest(file *os.File, head []byte, size int) (content []byte, err error) {
	buffer := bytes.NewBuffer(slices.Grow(head, size+bytes.MinRead))
	if _, err = buffer.ReadFrom(io.LimitReader(file, wasm.MaxModuleSize)); buffer.Len() > wasm.MaxModuleSize {
		err = tooLarge(file)
	}
	return buffer.Bytes(), err
}

// readHead refuses a file by its first bytes or its size, before the rest costs anything.
// The size is zero unless the file is a regular one.
func readHead(file *os.File) (head []byte, size int, err error) {
	if head, err = io.ReadAll(io.LimitReader(file, headSize)); err != nil {
		return nil, 0, err
	}
	if mistake := wasm.Mistaken(head); mistake != "" && !text.IsText(head) {
		return nil, 0, fmt.Errorf("%s: %s", file.Name(), mistake)
	}
	info, err := file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular():
		return head, 0, err
	case info.Size() > wasm.MaxModuleSize:
		return nil, 0, tooLarge(file)
	}
	return head, int(info.Size()), nil
}

func tooLarge(file *os.File) error {
	return fmt.Errorf("%s: the file is larger than the limit of %s", file.Name(), formatSize(wasm.MaxModuleSize))
}

// readSections leaves the file open if it skips any.
func readSections(file *os.File, size int) (content []byte, readDWARF func(), err error) {
	content = make([]byte, size)
	read := 0
	readTo := func(end int) {
		if end = min(end, size); err == nil && end > read {
			err = readHalves(file, content[read:end], read)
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

// readHalves fills a buffer on two cores, if it is large.
func readHalves(file *os.File, buffer []byte, offset int) error {
	read := func(start, end int) error {
		native.Populate(buffer[start:end])
		_, err := file.ReadAt(buffer[start:end], int64(offset+start))
		return err
	}
	if len(buffer) < largeFile {
		return read(0, len(buffer))
	}
	half, second := native.HugeMiddle(buffer), make(chan error)
	go func() { second <- read(half, len(buffer)) }()
	return cmp.Or(read(0, half), <-second)
}

func isDWARF(id byte, contents []byte) bool {
	const oneByteLength = 0x80
	return id == wasm.CustomSection && len(contents) > 0 && contents[0] < oneByteLength && bytes.HasPrefix(contents[1:], []byte(".debug_"))
}
