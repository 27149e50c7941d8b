package wasi

import (
	"io"
	"time"
)

const (
	subscriptionSize = 48
	eventSize        = 32
	maxSubscriptions = 1 << 16

	eventClock = 0
	eventRead  = 1
	eventWrite = 2

	// maxSleep is a century, so that no deadline overflows.
	maxSleep = 100 * 365 * 24 * time.Hour
)

// A subscription is settled at once, or by one of its delay, watch and input.
type subscription struct {
	userdata uint64
	event    byte
	err      error
	delay    time.Duration
	watch    int // an index into poller.watches, plus 1
	input    *input
	readiness
}

// A poller is one call of poll_oneoff.
type poller struct {
	subscriptions []subscription
	watches       []watch
	timeout       time.Duration // the earliest clock's delay
}

func pollOneoff(c *call) error {
	count := uint64(c.u32(2))
	if count == 0 || count > maxSubscriptions {
		return errInvalid
	}
	in, err := c.region(c.u32(0), count*subscriptionSize)
	if err != nil {
		return err
	}
	out, err := c.region(c.u32(1), count*eventSize)
	if err != nil {
		return err
	}
	p := poller{subscriptions: make([]subscription, count), timeout: forever}
	for i := range p.subscriptions {
		if err := p.subscribe(c, &p.subscriptions[i], in[i*subscriptionSize:]); err != nil {
			return err
		}
	}
	if err := p.wait(c); err != nil {
		return err
	}
	c.put32(3, p.encodeEvents(out))
	return nil
}

func (p *poller) subscribe(c *call, s *subscription, record []byte) error {
	s.userdata, s.event = le.Uint64(record), record[8]
	switch s.event {
	case eventClock:
		const absolute = 1
		s.delay, s.err = c.clock.delay(le.Uint32(record[16:]), le.Uint64(record[24:]), le.Uint16(record[40:])&absolute != 0)
		p.timeout = min(p.timeout, s.delay)
	case eventRead:
		s.err = p.subscribeFD(c, s, le.Uint32(record[16:]), rightRead)
	case eventWrite:
		s.err = p.subscribeFD(c, s, le.Uint32(record[16:]), rightWrite)
	default:
		return errInvalid
	}
	s.ready = s.ready || s.err != nil
	return nil
}

func (k *clock) delay(id uint32, timeout uint64, absolute bool) (time.Duration, error) {
	now, err := k.read(id)
	if err != nil {
		return 0, err
	}
	if absolute {
		timeout -= min(now, timeout)
	}
	return time.Duration(min(timeout, uint64(maxSleep))), nil
}

// subscribeFD does not ask for the right to poll: many guests' libraries leave it out when opening.
func (p *poller) subscribeFD(c *call, s *subscription, fd uint32, direction rights) error {
	d, err := c.files.get(fd, direction)
	if err != nil {
		return err
	}
	switch o := d.object.(type) {
	case pollable:
		p.watches = append(p.watches, watch{fd: o.hostFD(), write: direction == rightWrite})
		s.watch = len(p.watches)
	case *input:
		s.input = o
	default:
		s.ready = true
		if direction == rightRead {
			s.available = bytesLeft(o)
		}
	}
	return nil
}

func bytesLeft(o object) uint64 {
	file, ok := o.(seeker)
	if !ok {
		return 0
	}
	stat, _ := o.stat() // the count is a hint; the read that follows reports any error
	position, _ := file.Seek(0, io.SeekCurrent)
	return stat.size - min(stat.size, uint64(position))
}

// wait returns once a subscription is ready.
func (p *poller) wait(c *call) error {
	w, start := c.waiter(0), time.Now()
	var elapsed time.Duration
	if c.clock.virtual && p.onlyClocks() {
		elapsed = p.timeout
	}
	for polled := false; ; polled = true {
		anyReady, arrival := p.settle(elapsed)
		if anyReady && (polled || len(p.watches) == 0) {
			if c.clock.virtual && elapsed >= p.timeout {
				c.clock.skip(p.timeout)
			}
			return w.interruption()
		}
		remaining := p.timeout - elapsed
		if anyReady {
			remaining = 0
		}
		if err := w.poll(p.watches, arrival, remaining); err != nil {
			return err
		}
		if elapsed = time.Since(start); c.clock.virtual {
			elapsed = min(elapsed, p.timeout) // waking late must not fire a later clock too
		}
	}
}

func (p *poller) onlyClocks() bool {
	for _, s := range p.subscriptions {
		if s.event != eventClock {
			return false
		}
	}
	return true
}

// settle updates every subscription. A System has one input, so there is at most one arrival to wait for.
func (p *poller) settle(elapsed time.Duration) (anyReady bool, arrival <-chan struct{}) {
	for i := range p.subscriptions {
		switch s := &p.subscriptions[i]; {
		case s.ready:
		case s.event == eventClock:
			s.ready = elapsed >= s.delay
		case s.watch != 0:
			s.readiness = p.watches[s.watch-1].readiness
		case s.input != nil:
			s.readiness, arrival = s.input.probe()
		}
		anyReady = anyReady || p.subscriptions[i].ready
	}
	return anyReady, arrival
}

func (p *poller) encodeEvents(out []byte) (count uint32) {
	for _, s := range p.subscriptions {
		if !s.ready {
			continue
		}
		event := out[count*eventSize:][:eventSize]
		clear(event)
		le.PutUint64(event, s.userdata)
		le.PutUint16(event[8:], uint16(errnoOf(s.err)))
		event[10] = s.event
		le.PutUint64(event[16:], s.available)
		if s.hangup {
			event[24] = 1
		}
		count++
	}
	return count
}
