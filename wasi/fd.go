package wasi

import "time"

func fdClose(c *call) error    { return c.files.close(c.u32(0)) }
func fdRenumber(c *call) error { return c.files.renumber(c.u32(0), c.u32(1)) }

func fdStatGet(c *call) error {
	d, out := c.fd(0), c.bytes(1)
	le.PutUint64(out, uint64(d.kind)|uint64(d.flags.Load())<<16)
	le.PutUint64(out[8:], d.base.Load())
	le.PutUint64(out[16:], d.inheriting.Load())
	return nil
}

// fdSetFlags leaves the synchronization flags as they were opened, as Linux does.
func fdSetFlags(c *call) error {
	d, flags := c.fd(0), c.u32(1)
	if flags&^allFlags != 0 {
		return errInvalid
	}
	old := d.flags.Load()
	if file, ok := d.object.(*hostFile); ok && (old^flags)&flagAppend != 0 {
		if err := file.setAppend(flags&flagAppend != 0); err != nil {
			return err
		}
	}
	d.flags.Store(old&syncFlags | flags&^syncFlags)
	return nil
}

func fdSetRights(c *call) error {
	d, base, inheriting := c.fd(0), c.u64(1), c.u64(2)
	if base&^d.base.Load() != 0 || inheriting&^d.inheriting.Load() != 0 {
		return errNotCapable
	}
	d.base.And(base)
	d.inheriting.And(inheriting)
	return nil
}

func fdFilestatGet(c *call) error {
	stat, err := c.fd(0).object.stat()
	if err == nil {
		stat.encode(c.bytes(1))
	}
	return err
}

// fdAdvise checks the advice and leaves the host's cache alone, since others share it.
func fdAdvise(c *call) error {
	const lastAdvice = 5
	if c.u32(3) > lastAdvice {
		return errInvalid
	}
	return nil
}

func fdAllocate(c *call) error {
	file, err := as[*hostFile](c.fd(0), errBadFD)
	if err != nil {
		return err
	}
	offset, length := int64(c.u64(1)), int64(c.u64(2))
	switch {
	case offset < 0 || length <= 0:
		return errInvalid
	case offset+length < 0:
		return errFileTooBig
	}
	c.transfers.Lock() // or truncating could cut off what another thread writes meanwhile
	defer c.transfers.Unlock()
	stat, err := file.stat()
	if err != nil || stat.size >= uint64(offset+length) {
		return err
	}
	return file.Truncate(offset + length)
}

func fdSetSize(c *call) error {
	file, err := as[*hostFile](c.fd(0), errInvalid)
	if err != nil {
		return err
	}
	return file.Truncate(int64(c.u64(1)))
}

// fdSync has nothing to do for an object with no storage behind it.
func fdSync(c *call) error {
	if file, ok := c.fd(0).object.(interface{ Sync() error }); ok {
		return file.Sync()
	}
	return nil
}

func fdSetTimes(c *call) error {
	file, err := as[interface{ setTimes([2]time.Time) error }](c.fd(0), errReadOnly)
	if err != nil {
		return err
	}
	times, err := timeChange{c.u64(1), c.u64(2), c.u64(3)}.resolve(c.clock.wallTime())
	if err != nil {
		return err
	}
	return file.setTimes(times)
}

func fdPrestatGet(c *call) error {
	name := c.fd(0).mountName
	if name == "" {
		return errBadFD
	}
	c.put64(1, uint64(len(name))<<32) // the tag below it is 0, for a folder
	return nil
}

func fdPrestatDirName(c *call) error {
	name, out := c.fd(0).mountName, c.bytes(1)
	switch {
	case name == "":
		return errBadFD
	case len(out) < len(name):
		return errNameTooLong
	}
	copy(out, name)
	return nil
}

// fdReaddir lists the folder once, at cookie 0, so that a guest that removes entries as it goes misses none.
func fdReaddir(c *call) error {
	d, out, cookie := c.fd(0), c.bytes(1), c.u64(2)
	listing := d.listing.Load()
	if listing == nil || cookie == 0 {
		entries, err := listWithDots(c.directory(0))
		if err != nil {
			return err
		}
		listing = &entries
		d.listing.Store(listing)
	}
	used := 0
	for next := cookie; next < uint64(len(*listing)) && used < len(out); next++ {
		entry := (*listing)[next]
		var header [direntSize]byte
		le.PutUint64(header[0:], next+1)
		le.PutUint64(header[8:], entry.inode)
		le.PutUint32(header[16:], uint32(len(entry.name)))
		header[20] = byte(entry.kind)
		used += copy(out[used:], header[:])
		used += copy(out[used:], entry.name)
	}
	c.put32(3, uint32(used))
	return nil
}

// listWithDots gives ".." the folder's own inode, as at a root: a descriptor reaches nothing above itself.
func listWithDots(dir directory) ([]dirent, error) {
	self, err := dir.stat()
	if err != nil {
		return nil, err
	}
	return dir.list([]dirent{{".", self.inode, typeDirectory}, {"..", self.inode, typeDirectory}})
}
