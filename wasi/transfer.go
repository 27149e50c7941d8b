package wasi

import (
	"io"
	"math"
)

const (
	iovecSize = 8

	// A call moves at most this much. WASI allows short transfers, and guests repeat the call.
	maxVectors  = 1024
	maxTransfer = 1 << 28

	// Up to this size, copying through one buffer is cheaper than a system call per vector.
	stagingSize = 64 << 10
)

// iovecs returns the non-empty buffers that argument 1 lists, and their total size.
func (c *call) iovecs() (vectors [][]byte, total int, err error) {
	c.vectors = c.vectors[:0]
	for list := c.bytes(1); len(list) > 0 && len(c.vectors) < maxVectors && total < maxTransfer; list = list[iovecSize:] {
		size := le.Uint32(list[4:])
		if size == 0 {
			continue
		}
		buffer, err := c.region(le.Uint32(list), uint64(size))
		if err != nil {
			return nil, 0, err
		}
		buffer = buffer[:min(len(buffer), maxTransfer-total)]
		c.vectors = append(c.vectors, buffer)
		total += len(buffer)
	}
	return c.vectors, total, nil
}

func (c *call) staging(size int) []byte {
	if c.scratch == nil {
		c.scratch = make([]byte, stagingSize)
	}
	return c.scratch[:size]
}

// A mover reads into p or writes it; done is how many bytes this call has moved already.
type mover func(p []byte, done int) (int, error)

// scatter reads into the call's vectors, and stores the count in argument result.
func (c *call) scatter(result int, read mover) error {
	vectors, total, err := c.iovecs()
	if err != nil {
		return err
	}
	var n int
	if len(vectors) > 1 && total <= stagingSize {
		staged := c.staging(total)
		n, err = c.moveEach([][]byte{staged}, read)
		rest := staged[:max(n, 0)]
		for _, v := range vectors {
			rest = rest[copy(v, rest):]
		}
	} else {
		n, err = c.moveEach(vectors, read)
	}
	return c.finishTransfer(result, n, err)
}

// gather writes the call's vectors, and stores the count in argument result.
func (c *call) gather(result int, write mover) error {
	vectors, total, err := c.iovecs()
	if err != nil {
		return err
	}
	if len(vectors) > 1 && total <= stagingSize {
		staged := c.staging(0)
		for _, v := range vectors {
			staged = append(staged, v...)
		}
		vectors = append(vectors[:0], staged)
	}
	n, err := c.moveEach(vectors, write)
	return c.finishTransfer(result, n, err)
}

func (c *call) moveEach(vectors [][]byte, move mover) (done int, err error) {
	if _, onHost := c.fd(0).object.(*hostFile); onHost && c.fd(0).kind == typeRegular { // which never waits
		lock := c.transfers.RLocker()
		if len(vectors) > 1 {
			lock = &c.transfers
		}
		lock.Lock()
		defer lock.Unlock()
	}
	for _, v := range vectors {
		n, err := move(v, done)
		done += max(n, 0)
		if err != nil || n < len(v) {
			return done, err
		}
	}
	return done, nil
}

// finishTransfer reports progress in preference to an errno, which the next call will meet again.
func (c *call) finishTransfer(result, n int, err error) error {
	if _, stopped := err.(halt); stopped || n <= 0 && err != nil && err != io.EOF {
		return err
	}
	c.put32(result, uint32(n))
	return nil
}

func fdRead(c *call) error {
	r, err := as[reader](c.fd(0), errBadFD)
	if err != nil {
		return err
	}
	w := c.waiter(c.fd(0).flags.Load())
	return c.scatter(2, func(p []byte, done int) (int, error) {
		w.nonblocking = w.nonblocking || done > 0
		return r.read(w, p)
	})
}

func fdWrite(c *call) error { return c.write(2) }

func (c *call) write(result int) error {
	out, err := as[writer](c.fd(0), errBadFD)
	if err != nil {
		return err
	}
	w := c.waiter(c.fd(0).flags.Load())
	return c.gather(result, func(p []byte, _ int) (int, error) { return out.write(w, p) })
}

// fileOffset converts an offset or size, leaving room to add a transfer to it.
func fileOffset(n uint64) (int64, error) {
	if n > math.MaxInt64-maxTransfer {
		return 0, errInvalid
	}
	return int64(n), nil
}

// positioned returns descriptor 0 as a T, and the offset in argument 2.
func positioned[T any](c *call) (file T, offset int64, err error) {
	if file, err = as[T](c.fd(0), errNotSeekable); err == nil {
		offset, err = fileOffset(c.u64(2))
	}
	return file, offset, err
}

func fdPread(c *call) error {
	file, offset, err := positioned[io.ReaderAt](c)
	if err != nil {
		return err
	}
	return c.scatter(3, func(p []byte, done int) (int, error) { return file.ReadAt(p, offset+int64(done)) })
}

func fdPwrite(c *call) error {
	file, offset, err := positioned[io.WriterAt](c)
	if err != nil {
		return err
	}
	return c.gather(3, func(p []byte, done int) (int, error) { return file.WriteAt(p, offset+int64(done)) })
}

func fdSeek(c *call) error {
	offset, whence := int64(c.u64(1)), c.u32(2)
	if whence > io.SeekEnd {
		return errInvalid
	}
	if offset != 0 || whence != io.SeekCurrent {
		if err := c.fd(0).require(rightSeek); err != nil {
			return err
		}
	}
	return c.seek(offset, int(whence), 3)
}

func fdTell(c *call) error { return c.seek(0, io.SeekCurrent, 1) }

func (c *call) seek(offset int64, whence, result int) error {
	file, err := as[seeker](c.fd(0), errNotSeekable)
	if err != nil {
		return err
	}
	position, err := file.Seek(offset, whence)
	if err == nil {
		c.put64(result, uint64(position))
	}
	return err
}
