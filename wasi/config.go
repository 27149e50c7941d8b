package wasi

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/wrun-project/wrun/jit"
)

// DefaultMaxOpenFiles is the limit on a guest's descriptors unless [Config] sets another.
const DefaultMaxOpenFiles = 1024

// Config is everything that a guest is granted. The zero value grants only clocks and random numbers.
type Config struct {
	// Args is the command line, the program's name first.
	Args []string
	// Env holds KEY=VALUE pairs.
	Env []string

	// Stdin is empty if nil. It is read only when the guest reads or polls it.
	// A Read that is under way when the guest stops is left to finish.
	Stdin io.Reader
	// Stdout and Stderr discard if nil. The end of the call's context, or of the System, interrupts
	// a blocked write to an *os.File, an *io.PipeWriter (by closing it) or a writer with
	// SetWriteDeadline. Any other Write must return by itself.
	Stdout, Stderr io.Writer

	// Mounts become descriptors 3 and up.
	Mounts []Mount
	// Listeners, such as a *net.TCPListener, take the descriptors after the mounts.
	// The guest can accept connections; the listeners stay the host's to close.
	Listeners []syscall.Conn

	// MaxOpenFiles bounds the guest's descriptors, those above included.
	// Zero means [DefaultMaxOpenFiles].
	MaxOpenFiles int
	// MaxThreads bounds the threads that a wasi-threads command runs beside its first.
	// Zero allows none, and so does a limit on fuel, which each thread would get afresh.
	MaxThreads int
	// Limits applies to the instances that [Run] and [System.Instantiate] make, and to their shared memory.
	Limits jit.Limits

	// Deterministic makes the clocks virtual, so that sleeping takes no time,
	// and derives random bytes from Seed. See also jit.WithCanonicalNaNs.
	Deterministic bool
	Seed          uint64

	// Trace receives a line for each WASI call. A blocked write is interrupted as one to Stderr is.
	Trace io.Writer
}

// A Mount shows the guest a tree of files at a path. Make one with [Dir], [ReadOnlyDir] or [FS].
type Mount struct {
	guest, host string
	fsys        fs.FS
	readOnly    bool
}

// Dir mounts a folder of the host's for reading and writing.
func Dir(guestPath, hostPath string) Mount { return Mount{guest: guestPath, host: hostPath} }

// ReadOnlyDir mounts a folder of the host's in which the guest can change nothing.
func ReadOnlyDir(guestPath, hostPath string) Mount {
	return Mount{guest: guestPath, host: hostPath, readOnly: true}
}

// FS mounts any file system, read-only. For a folder of the host's, prefer [ReadOnlyDir],
// which stays confined even while another process changes the folder.
func FS(guestPath string, fsys fs.FS) Mount { return Mount{guest: guestPath, fsys: fsys} }

func (m Mount) open() (*descriptor, error) {
	if m.guest == "" || strings.Contains(m.guest, "\x00") {
		return nil, fmt.Errorf("%q cannot be a mount's guest path", m.guest)
	}
	var dir directory = &fsDir{m.fsys, "."}
	if m.fsys == nil {
		root, err := openFolder(m.host)
		if err != nil {
			return nil, fmt.Errorf("mounting %s: %w", m.guest, err)
		}
		dir = &hostDir{root: root, readOnly: m.readOnly}
	}
	// A read-only mount shows every right too. Guests' libraries silently drop the rights that a
	// folder lacks, so opening a file for writing would succeed where it should fail with EROFS.
	d := newDescriptor(dir, typeDirectory, directoryRights, directoryRights|fileRights)
	d.mountName = withoutFinalSlash(m.guest)
	return d, nil
}

// withoutFinalSlash makes "a/" and "a/." into "a". Guests' libraries compare a mount's name with
// the start of a path as text, so "a/" would not match "a". For the same reason the rest of the
// name stays as it is spelled: a path that is built from it must still match.
func withoutFinalSlash(name string) string {
	for len(name) > 1 && (strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/.")) {
		name = name[:len(name)-1]
	}
	return name
}

// openFolder looks first, since os.OpenRoot would wait for the other end of a FIFO.
func openFolder(path string) (*os.Root, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a directory")}
	}
	return os.OpenRoot(path)
}

func (c *Config) checkStrings() error {
	for _, arg := range c.Args {
		if strings.Contains(arg, "\x00") {
			return fmt.Errorf("argument %q has a NUL byte", arg)
		}
	}
	for i, pair := range c.Env {
		if strings.Index(pair, "=") < 1 || strings.Contains(pair, "\x00") {
			return fmt.Errorf("environment entry %d is not KEY=VALUE, or has a NUL byte", i)
		}
	}
	return nil
}
