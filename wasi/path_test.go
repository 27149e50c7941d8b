//go:build linux || darwin

package wasi

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// forEachMountKind mounts a fresh tree in every way.
func forEachMountKind(t *testing.T, test func(t *testing.T, g *guest, dir string)) {
	for name, mount := range map[string]func(guest, host string) Mount{
		"Dir": Dir, "ReadOnlyDir": ReadOnlyDir,
		"FS": func(guest, host string) Mount { return FS(guest, os.DirFS(host)) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := makeTree(t)
			test(t, newGuest(t, Config{Mounts: []Mount{mount("/", dir)}}), dir)
		})
	}
}

// fingerprint describes a tree, leaving out the folder named skip.
func fingerprint(t *testing.T, dir, skip string) string {
	var all strings.Builder
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if path == skip {
			return filepath.SkipDir
		}
		stat, err := statOf(info, err)
		fmt.Fprintln(&all, path, stat.kind, stat.size, stat.links, stat.modified)
		return err
	}))
	return all.String()
}

// mutations are all the ways to change a file through a path.
func mutations(g *guest, path string) map[string]errno {
	at := func(p string) args { return append(args{firstMount}, g.text(p)...) }
	open := func(oflags, rights uint64) errno {
		_, result := g.tryOpen(firstMount, path, oflags, rights)
		return result
	}
	const bothTimes = timeGiven | timeGiven<<2
	return map[string]errno{
		"truncate":    open(openTruncate, readRights),
		"create":      open(openCreate, readRights),
		"write":       open(0, allRights),
		"set times":   g.call("path_filestat_set_times", args{firstMount, lookupFollow}, g.text(path), args{1, 1, bothTimes}),
		"link from":   g.call("path_link", args{firstMount, 0}, g.text(path), at("stolen")),
		"link to":     g.call("path_link", args{firstMount, 0}, g.text("file"), at(path)),
		"rename from": g.call("path_rename", at(path), at("stolen")),
		"rename to":   g.call("path_rename", at("file"), at(path)),
		"symlink":     g.call("path_symlink", g.text("file"), at(path)),
		"mkdir":       g.call("path_create_directory", at(path)),
		"rmdir":       g.call("path_remove_directory", at(path)),
		"unlink":      g.call("path_unlink_file", at(path)),
	}
}

func TestNoPathLeavesAMount(t *testing.T) {
	forEachMountKind(t, func(t *testing.T, g *guest, dir string) {
		top := filepath.Dir(dir)
		before := fingerprint(t, top, dir)
		for _, path := range []string{
			"..", "../", "../secret", "../new", "dir/../../secret", "dir/sub/../../..", filepath.Join(top, "secret"),
			"up/secret", "up/", "up/.", "up/new", "to-outside/", "to-outside/secret", "absolute/secret", "../mount/file",
		} {
			_, opened := g.tryOpen(firstMount, path, 0, readRights)
			_, followed := g.stat(path, lookupFollow)
			_, unfollowed := g.stat(path, 0)
			if opened != errNotCapable || followed != errNotCapable || unfollowed != errNotCapable {
				t.Errorf("%s: open = %v, stat = %v, lstat = %v", path, opened, followed, unfollowed)
			}
			for name, result := range mutations(g, path) {
				if result == success {
					t.Errorf("%s %s succeeded", name, path)
				}
			}
		}
		_, result := g.tryOpen(firstMount, "to-secret", 0, readRights)
		equal(t, result, errNotCapable)
		_, result = g.tryOpen(g.open("dir", openDirectory, readRights), "back", 0, readRights)
		equal(t, result, errNotCapable)
		equal(t, fingerprint(t, top, dir), before)
	})
}

func TestSwappingAFolderForALinkDoesNotLeadOut(t *testing.T) {
	dir := makeTree(t)
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", dir)}})
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for !isClosed(stop) {
			for _, name := range []string{"dir", "to-outside"} {
				os.Rename(filepath.Join(dir, name), filepath.Join(dir, "swapped"))
				os.Rename(filepath.Join(dir, "swapped"), filepath.Join(dir, name))
			}
		}
	}()
	defer func() { close(stop); <-stopped }()
	for range 2000 {
		_, opened := g.tryOpen(firstMount, "swapped/secret", 0, readRights)
		_, seen := g.stat("swapped/secret", lookupFollow)
		removed := g.call("path_unlink_file", args{firstMount}, g.text("swapped/secret"))
		if opened == success || seen == success || removed == success {
			t.Fatalf("open = %v, stat = %v, unlink = %v", opened, seen, removed)
		}
	}
}

func TestReadOnlyMountsChangeNothing(t *testing.T) {
	dir := makeTree(t)
	before := fingerprint(t, dir, "")
	for _, mount := range []Mount{ReadOnlyDir("/", dir), FS("/", os.DirFS(dir))} {
		g := newGuest(t, Config{Mounts: []Mount{mount, Dir("/out", t.TempDir())}})
		for _, path := range []string{"file", "new", "dir/sub"} {
			for name, result := range mutations(g, path) {
				if result != errReadOnly {
					t.Errorf("%s %s = %v", name, path, result)
				}
			}
		}
		file, folder := g.open("file", 0, readRights), g.open("dir", 0, readRights)
		g.want(errNotCapable, "fd_filestat_set_size", args{file, 0})
		g.want(errNotCapable, "fd_allocate", args{file, 0, 100})
		g.want(errNotCapable, "fd_filestat_set_times", args{file, 1, 1, timeGiven << 2})
		g.want(errReadOnly, "fd_filestat_set_times", args{firstMount, 1, 1, timeGiven << 2})
		g.want(errReadOnly, "path_create_directory", args{folder}, g.text("new"))
		g.want(errCrossDevice, "path_link", args{firstMount, 0}, g.text("file"), args{firstMount + 1}, g.text("alias"))
		g.want(errCrossDevice, "path_rename", args{firstMount}, g.text("file"), args{firstMount + 1}, g.text("moved"))
	}
	equal(t, fingerprint(t, dir, ""), before)
}

func TestStat(t *testing.T) {
	forEachMountKind(t, func(t *testing.T, g *guest, _ string) {
		for _, c := range []struct {
			path   string
			lookup uint64
			kind   filetype
			result errno
		}{
			{"file", 0, typeRegular, success},
			{"to-file", 0, typeSymlink, success},
			{"to-file", lookupFollow, typeRegular, success},
			{"to-dir/", 0, typeDirectory, success},
			{"to-dir/sub/../back", lookupFollow, typeRegular, success},
			{"to-secret", 0, typeSymlink, success},
			{"file/", 0, 0, errNotDir},
			{"loop", lookupFollow, 0, errLoop},
			{"missing/../file", 0, 0, errNoEntry},
			{"", 0, 0, errNoEntry},
			{"file\x00", 0, 0, errInvalid},
			{strings.Repeat("a/", maxPathLen), 0, 0, errNameTooLong},
		} {
			if stat, result := g.stat(c.path, c.lookup); result != c.result || result == success && stat.kind != c.kind {
				t.Errorf("%.20q, lookup %d: type %d, %v; want type %d, %v", c.path, c.lookup, stat.kind, result, c.kind, c.result)
			}
		}
	})
}

// The shortcuts for stat and open, and the resolver for an fs.FS, must agree with os.Root.
func TestResolversAgree(t *testing.T) {
	dir := makeTree(t)
	root, err := os.OpenRoot(dir)
	check(t, err)
	host := &hostDir{root: root}
	defer host.Close()
	names := strings.Fields(". .. dir dir sub deep back file to-dir to-file up to-outside missing")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		path := names[random.IntN(len(names))]
		for range random.IntN(4) {
			path += "/" + names[random.IntN(len(names))]
		}
		path += []string{"", "", "/"}[random.IntN(3)]
		follow, lookup := false, root.Lstat
		if random.IntN(2) == 0 {
			follow, lookup = true, root.Stat
		}
		want, wantErr := statOf(lookup(path))
		if file, done, err := host.quickOpen(path, os.O_RDONLY); done && follow {
			got := filestat{}
			if err == nil {
				got, err = statOf(file.Stat())
				file.Close()
			}
			if errnoOf(err) != errnoOf(rootError(wantErr, path)) || got.inode != want.inode {
				t.Fatalf("opening %s: %+v, %v; want %+v, %v", path, got, err, want, wantErr)
			}
		}
		for _, d := range []directory{host, &fsDir{os.DirFS(dir), "."}} {
			got, err := d.statAt(path, follow)
			if errnoOf(err) != errnoOf(rootError(wantErr, path)) || err == nil && (got.kind != want.kind || got.size != want.size) {
				t.Fatalf("%T %s, follow %v: %+v, %v; want %+v, %v", d, path, follow, got, err, want, wantErr)
			}
		}
	}
}

func TestReadSeekAndTell(t *testing.T) {
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	member, err := packer.Create("file")
	check(t, err)
	io.WriteString(member, "0123456789")
	check(t, packer.Close())
	unseekable, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	check(t, err)

	test := func(t *testing.T, g *guest, _ string) {
		fd := g.open("file", 0, readRights)
		a, b := g.buffer(2), g.buffer(3)
		g.must("fd_read", args{fd}, g.vectors(a, args{0, 0}, b), args{resultAt})
		equal(t, g.contents(a, 2)+"|"+g.contents(b, 3), "01|234")
		g.must("fd_pread", args{fd}, g.vectors(b), args{1, resultAt})
		equal(t, g.contents(b, g.result32()), "123")
		g.must("fd_pread", args{fd}, g.vectors(b), args{99, resultAt})
		equal(t, g.result32(), 0)
		g.must("fd_tell", args{fd, resultAt})
		equal(t, g.result64(), 5)
		g.must("fd_seek", args{fd, ^uint64(1), io.SeekEnd, resultAt})
		equal(t, g.read(fd, 9), "89")
		equal(t, g.read(fd, 9), "")
		g.want(errInvalid, "fd_seek", args{fd, ^uint64(0), io.SeekStart, resultAt})
		g.want(errInvalid, "fd_seek", args{fd, 0, 3, resultAt})
		g.want(errBadFD, "fd_write", args{fd}, g.vectors(a), args{resultAt})
	}
	forEachMountKind(t, test)
	test(t, newGuest(t, Config{Mounts: []Mount{FS("/", unseekable)}}), "")
}

func TestReaddirInSmallBuffers(t *testing.T) {
	forEachMountKind(t, func(t *testing.T, g *guest, _ string) {
		fd, buffer := g.open("dir", 0, readRights), g.buffer(direntSize+8)
		var names []string
		for cookie := uint64(0); ; {
			g.must("fd_readdir", args{fd}, buffer, args{cookie, resultAt})
			if g.result32() == 0 {
				break
			}
			entry := g.memory[buffer[0]:]
			name := string(entry[direntSize:][:le.Uint32(entry[16:])])
			if name != ".." {
				stat, _ := g.stat("dir/"+name, 0)
				equal(t, le.Uint64(entry[8:]), stat.inode)
				equal(t, filetype(entry[20]), stat.kind)
			}
			names, cookie = append(names, name), le.Uint64(entry)
		}
		slices.Sort(names)
		equal(t, strings.Join(names, " "), ". .. back sub")
	})
}

func TestWritingFiles(t *testing.T) {
	dir := makeTree(t)
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", dir)}})
	fd := g.open("new", openCreate|openExclusive, allRights)
	large := strings.Repeat("x", stagingSize)
	g.must("fd_write", args{fd}, g.vectors(g.text("ab"), g.text(large)), args{resultAt})
	equal(t, g.result32(), 2+stagingSize)
	g.must("fd_filestat_set_size", args{fd, 4})
	g.must("fd_pwrite", args{fd}, g.vectors(g.text("C"), g.text("D")), args{1, resultAt})
	g.must("fd_allocate", args{fd, 0, 2})
	g.must("fd_allocate", args{fd, 3, 2})
	g.must("fd_fdstat_set_flags", args{fd, flagAppend})
	g.write(fd, "!")
	g.must("fd_sync", args{fd})
	content, err := os.ReadFile(filepath.Join(dir, "new"))
	check(t, err)
	equal(t, string(content), "aCDx\x00!")
	_, result := g.tryOpen(firstMount, "new", openCreate|openExclusive, allRights)
	equal(t, result, errExist)
}

func TestLinksAndRenames(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", makeTree(t))}})
	top, sub := args{firstMount}, args{g.open("dir/sub", openDirectory, readRights)}
	g.must("path_rename", top, g.text("dir"), top, g.text("renamed"))
	g.must("path_link", top, args{0}, g.text("file"), sub, g.text("alias"))
	equal(t, g.read(g.open("renamed/sub/alias", 0, readRights), 3), "012")

	g.must("path_create_directory", top, g.text("empty/"))
	g.must("path_rename", top, g.text("renamed/"), top, g.text("empty"))
	g.want(errNotDir, "path_rename", top, g.text("file"), top, g.text("other/"))
	g.want(errNotDir, "path_unlink_file", top, g.text("file/"))
	g.want(errNotDir, "path_remove_directory", top, g.text("file"))

	g.want(errNotCapable, "path_symlink", g.text("/"), top, g.text("link"))
	g.must("path_symlink", g.text("file"), top, g.text("link"))
	buffer := g.buffer(3)
	g.must("path_readlink", top, g.text("link"), buffer, args{resultAt})
	equal(t, g.contents(buffer, g.result32()), "fil")
	g.want(errLoop, "path_open", top, args{0}, g.text("link"), args{0, readRights, 0, 0, resultAt})
}

func TestSettingTimes(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", makeTree(t))}})
	g.must("path_filestat_set_times", args{firstMount, lookupFollow}, g.text("to-file"), args{1e9, 2e9, timeGiven | timeGiven<<2})
	g.must("path_filestat_set_times", args{firstMount, 0}, g.text("to-file"), args{0, 3e9, timeGiven << 2})
	g.must("fd_filestat_set_times", args{g.open("file", 0, readRights), 4e9, 0, timeGiven})
	file, _ := g.stat("file", 0)
	link, _ := g.stat("to-file", 0)
	equal(t, [3]uint64{file.accessed, file.modified, link.modified}, [3]uint64{4e9, 2e9, 3e9})
	g.want(errInvalid, "fd_filestat_set_times", args{firstMount, 0, 0, timeGiven | timeNow})
}

// WASI shows a time before 1970 as 1970, so writing back what it shows would change this one.
func TestAnOmittedTimeStays(t *testing.T) {
	folder, old := makeTree(t), time.Unix(-1000, 0)
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", folder)}})
	onlyAccess := args{4e9, 0, timeGiven}
	keeps := func(name, function string, target ...args) {
		t.Helper()
		path := filepath.Join(folder, name)
		equal(t, os.Chtimes(path, old, old), nil)
		g.must(function, append(target, onlyAccess)...)
		if info, err := os.Stat(path); err != nil || !info.ModTime().Equal(old) {
			t.Errorf("%s changed the modification time of %q (%v)", function, name, err)
		}
	}
	keeps("file", "path_filestat_set_times", args{firstMount, 0}, g.text("file"))
	keeps("file", "fd_filestat_set_times", args{g.open("file", 0, readRights)})
	keeps(".", "fd_filestat_set_times", args{firstMount})
}

func TestRightsCanOnlyBeDropped(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", makeTree(t))}})
	g.must("fd_fdstat_set_rights", args{firstMount, uint64(rightOpen), uint64(rightRead)})
	g.want(errNotCapable, "fd_fdstat_set_rights", args{firstMount, uint64(rightOpen | rightUnlink), 0})
	g.want(errNotCapable, "path_unlink_file", args{firstMount}, g.text("file"))
	_, result := g.tryOpen(firstMount, "file", openTruncate, readRights)
	equal(t, result, errNotCapable)
	fd := g.open("file", 0, allRights)
	g.want(errBadFD, "fd_write", args{fd}, g.vectors(g.text("x")), args{resultAt})
	g.want(errNotDir, "path_create_directory", args{fd}, g.text("x"))
	equal(t, g.read(fd, 2), "01")
}

func TestTruncatingWithTheFilesOwnRight(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", makeTree(t))}})
	dir := g.open(".", openDirectory, readRights&^uint64(rightPathSetSize))
	fd, result := g.tryOpen(dir, "file", openTruncate, allRights)
	equal(t, result, success)
	equal(t, g.read(fd, 9), "")
}

func TestOpenFilesLimit(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", makeTree(t))}, MaxOpenFiles: 6})
	first, second := g.open("file", 0, readRights), g.open("dir/sub/deep", 0, readRights)
	_, result := g.tryOpen(firstMount, "new", openCreate, allRights)
	equal(t, result, errTooManyFDs)
	_, result = g.stat("new", 0)
	equal(t, result, errNoEntry)
	g.must("fd_renumber", args{second, first})
	equal(t, g.read(first, 9), "deep")
	g.want(errBadFD, "fd_close", args{second})
	equal(t, g.open("file", 0, readRights), second)
}

func TestAFIFOInAMountCannotHangTheHost(t *testing.T) {
	dir := t.TempDir()
	check(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", dir)}})
	_, result := g.tryOpen(firstMount, "fifo", openDirectory, readRights)
	equal(t, result, errNotDir)
	g.want(errNotDir, "path_unlink_file", args{firstMount}, g.text("fifo/x"))
	fd := g.open("fifo", 0, allRights)
	g.wantDeadline("fd_read", args{fd}, g.vectors(g.buffer(1)), args{resultAt})
	g.must("fd_close", args{fd})
	if _, err := New(Config{Mounts: []Mount{Dir("/", filepath.Join(dir, "fifo"))}}); err == nil {
		t.Error("a FIFO was mounted")
	}
}

func TestCloseReleasesHostDescriptors(t *testing.T) {
	dir := makeTree(t)
	cycle := func() int {
		g := newGuest(t, Config{Mounts: []Mount{Dir("/", dir)}})
		g.open("file", 0, readRights)
		g.must("fd_readdir", args{g.open("dir", 0, readRights)}, g.buffer(99), args{0, resultAt})
		g.stat("dir/sub", 0)
		check(t, g.system.Close())
		open, err := os.ReadDir("/dev/fd")
		check(t, err)
		return len(open)
	}
	if first, second := cycle(), cycle(); second > first {
		t.Errorf("open descriptors grew from %d to %d", first, second)
	}
}

func TestTruncatingAnEmptyFileMarksItModified(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", t.TempDir())}})
	g.open("stamp", openCreate|openTruncate, allRights)
	g.must("path_filestat_set_times", args{firstMount, 0}, g.text("stamp"), args{0, 1e9, timeGiven << 2})
	g.open("stamp", openCreate|openTruncate, allRights)
	stat, _ := g.stat("stamp", 0)
	equal(t, stat.modified > 1e9, true)
}

func TestOpeningToSynchronizeNeedsTheRight(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", makeTree(t))}})
	for held, want := range map[rights][2]errno{
		0: {errNotCapable, errNotCapable}, rightDatasync: {success, errNotCapable}, rightSync: {success, success},
	} {
		dir := g.open(".", openDirectory, uint64(rightOpen|held))
		for i, flag := range []uint64{flagDataSync, flagReadSync} {
			g.want(want[i], "path_open", args{dir, 0}, g.text("file"), args{0, readRights, 0, flag, resultAt})
		}
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
