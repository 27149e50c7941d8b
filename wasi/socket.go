package wasi

type (
	acceptor interface {
		accept(w waiter) (object, error)
	}
	connection interface {
		receive(w waiter, p []byte, peek bool) (int, error)
		shutdown(read, write bool) error
	}
)

func sockAccept(c *call) error {
	listener, err := as[acceptor](c.fd(0), errInvalid)
	if err != nil {
		return err
	}
	flags := c.u32(1)
	if flags&^flagNonblock != 0 {
		return errInvalid
	}
	accepted, err := c.files.add(func() (*descriptor, error) {
		o, err := listener.accept(c.waiter(c.fd(0).flags.Load()))
		d := newDescriptor(o, typeSocket, socketRights&rights(c.fd(0).inheriting.Load()), 0)
		d.flags.Store(flags)
		return d, err
	})
	if err == nil {
		c.put32(2, accepted)
	}
	return err
}

func sockRecv(c *call) error {
	const peek, waitAll = 1, 2
	conn, err := as[connection](c.fd(0), errNotSocket)
	if err != nil {
		return err
	}
	flags, w := c.u32(2), c.waiter(c.fd(0).flags.Load())
	if flags&^(peek|waitAll) != 0 {
		return errInvalid
	}
	clear(c.bytes(4)) // a stream truncates nothing
	return c.scatter(3, func(p []byte, done int) (int, error) {
		if done > 0 && flags != waitAll {
			return 0, nil
		}
		total, err := conn.receive(w, p, flags&peek != 0)
		for n := total; flags == waitAll && err == nil && n > 0 && total < len(p); total += n {
			n, err = conn.receive(w, p[total:], false)
		}
		return total, err
	})
}

func sockSend(c *call) error {
	if _, err := as[connection](c.fd(0), errNotSocket); err != nil {
		return err
	}
	if c.u32(2) != 0 {
		return errInvalid
	}
	return c.write(3)
}

func sockShutdown(c *call) error {
	const read, write = 1, 2
	conn, err := as[connection](c.fd(0), errNotSocket)
	if err != nil {
		return err
	}
	how := c.u32(1)
	if how == 0 || how&^(read|write) != 0 {
		return errInvalid
	}
	return conn.shutdown(how&read != 0, how&write != 0)
}
