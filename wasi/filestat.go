package wasi

import (
	"encoding/binary"
	"io/fs"
	"math"
	"time"
)

var le = binary.LittleEndian

type filetype uint8

const (
	typeUnknown filetype = iota
	typeBlockDevice
	typeCharDevice
	typeDirectory
	typeRegular
	_ // a datagram socket, which no guest can get
	typeSocket
	typeSymlink
)

func typeOf(mode fs.FileMode) filetype {
	switch mode.Type() {
	case 0:
		return typeRegular
	case fs.ModeDir:
		return typeDirectory
	case fs.ModeSymlink:
		return typeSymlink
	case fs.ModeDevice:
		return typeBlockDevice
	case fs.ModeDevice | fs.ModeCharDevice:
		return typeCharDevice
	case fs.ModeSocket:
		return typeSocket
	}
	return typeUnknown
}

type filestat struct {
	device, inode, links, size  uint64
	accessed, modified, changed uint64 // nanoseconds since 1970
	kind                        filetype
}

const filestatSize = 64

// statOf converts the results of a Stat call.
func statOf(info fs.FileInfo, err error) (filestat, error) {
	if err != nil {
		return filestat{}, err
	}
	modified := timestamp(info.ModTime())
	s := filestat{
		kind: typeOf(info.Mode()), links: 1, size: uint64(info.Size()),
		accessed: modified, modified: modified, changed: modified,
	}
	s.addHostDetails(info)
	return s, nil
}

// timestamp maps times before 1970, which WASI cannot express, to 1970.
func timestamp(t time.Time) uint64 {
	if t.Unix() < 0 {
		return 0
	}
	return uint64(t.Unix())*1e9 + uint64(t.Nanosecond())
}

func (s filestat) encode(out []byte) {
	for i, field := range [...]uint64{s.device, s.inode, uint64(s.kind), s.links, s.size, s.accessed, s.modified, s.changed} {
		le.PutUint64(out[8*i:], field)
	}
}

// A timeChange is the arguments of the set_times functions.
type timeChange struct{ accessed, modified, flags uint64 }

// Flags for the access time; those for the modification time are two bits higher.
const (
	timeGiven = 1 << iota
	timeNow
)

// resolve returns the file's new access and modification times. One that is to stay is
// the zero Time, as for os.Chtimes.
func (t timeChange) resolve(now uint64) (times [2]time.Time, err error) {
	if t.flags >= 1<<4 {
		return times, errInvalid
	}
	for i, nanos := range [2]uint64{t.accessed, t.modified} {
		switch t.flags >> (2 * i) & (timeGiven | timeNow) {
		case 0:
			continue
		case timeNow:
			nanos = now
		case timeGiven | timeNow:
			return times, errInvalid
		}
		times[i] = time.Unix(0, int64(min(nanos, math.MaxInt64)))
	}
	return times, nil
}

type dirent struct {
	name  string
	inode uint64
	kind  filetype
}

const direntSize = 24
