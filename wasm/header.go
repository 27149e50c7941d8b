package wasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const (
	magic      = "\x00asm"
	headerSize = 8
)

// lookalikes are files that are often given in place of a module, by their first bytes.
var lookalikes = [...]struct{ prefix, what string }{
	{"\x1f\x8b", "compressed with gzip: unpack it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
	{"PK\x03\x04", "a zip archive: unpack it first"},
	{"\x7fELF", "a native executable, not WebAssembly: build for wasm32-wasip1"},
	{"version https://git-lfs", `a Git LFS pointer: fetch the module with "git lfs pull"`},
	{"<", "HTML or XML, not WebAssembly: did a download save a web page?"},
	{"AGFzbQ", "a module in Base64: decode it first"},
	{"\xff\xfe", "UTF-16 text: save it as UTF-8"},
	{"\xfe\xff", "UTF-16 text: save it as UTF-8"},
	{"(", "text: convert it with package wasm/text first"},
	{";;", "text: convert it with package wasm/text first"},
}

// Mistaken says what a file is and what to do about it, if its first bytes show that
// it is not a core module in the binary format. Otherwise it returns "".
func Mistaken(head []byte) string {
	const componentLayer = "\x01\x00"
	switch {
	case len(head) == 0:
		return "the file is empty"
	case !startsWithMagic(head):
		return "the file is " + describeLookalike(head)
	case len(head) >= headerSize && string(head[6:headerSize]) == componentLayer:
		return "the file is a WebAssembly component, and wrun runs core modules: build for wasm32-wasip1"
	}
	return ""
}

// startsWithMagic accepts data that stops inside it.
func startsWithMagic(data []byte) bool {
	return bytes.HasPrefix([]byte(magic), data[:min(len(data), len(magic))])
}

func describeLookalike(head []byte) string {
	text := bytes.TrimLeft(head[:min(len(head), 1024)], "\ufeff \t\r\n")
	for _, l := range lookalikes {
		if bytes.HasPrefix(text, []byte(l.prefix)) {
			return l.what
		}
	}
	return fmt.Sprintf("not WebAssembly: it starts with %q", head[:min(len(head), 16)])
}

// header starts each message with the words that the specification's tests expect.
func (d *decoder) header() {
	data := d.code
	switch mistake := Mistaken(data); {
	case len(data) == 0:
		d.fail(Malformed, 0, "unexpected end: %s", mistake)
	case !startsWithMagic(data):
		d.fail(Malformed, 0, "magic header not detected: %s", mistake)
	case len(data) < headerSize:
		d.fail(Malformed, len(data), "unexpected end: the file stops inside its header")
	case mistake != "":
		d.fail(Malformed, 4, "unknown binary version: %s", mistake)
	case binary.LittleEndian.Uint32(data[4:]) != 1:
		d.fail(Malformed, 4, "unknown binary version %d", binary.LittleEndian.Uint32(data[4:]))
	case len(data) > MaxModuleSize:
		d.fail(TooLarge, 0, "the module has %d bytes, and the limit is %d", len(data), MaxModuleSize)
	default:
		d.pos = headerSize
	}
}
