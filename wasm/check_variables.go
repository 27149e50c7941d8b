package wasm

import "sort"

// localTypes holds a function's locals at a cost proportional to its size, however
// many it declares.
type localTypes struct {
	params []ValType
	runs   []localRun

	// direct holds the first locals, by index. It stops before the first that must be
	// set before it is read, so fastRun need not track initialization.
	direct []ValType

	initialized map[uint32]bool // the non-defaultable locals that are set
	initOrder   []uint32        // the same, oldest first

	declared int64 // by all functions so far
}

// localRun gives the type of the locals after the previous run, up to end.
type localRun struct {
	end uint32
	typ ValType
}

func (c *checker) declareLocals(params []ValType) {
	l := &c.locals
	room := 4 * c.r.remaining()
	l.params, l.runs = params, l.runs[:0]
	l.direct = append(l.direct[:0], params[:min(len(params), room)]...)
	total := len(params)
	c.r.localRuns(total, func(count int, t ValType) {
		if c.valType(t); count == 0 {
			return
		}
		total += count
		l.runs = append(l.runs, localRun{uint32(total), t})
		if !t.Defaultable() {
			room = len(l.direct)
		}
		for len(l.direct) < min(total, room) {
			l.direct = append(l.direct, t)
		}
	})
	l.declared += int64(total)
}

// forget unsets the locals that were set after the first n.
func (l *localTypes) forget(n uint32) {
	for _, index := range l.initOrder[n:] {
		delete(l.initialized, index)
	}
	l.initOrder = l.initOrder[:n]
}

// local returns the type of the instruction's local, and whether it holds a value.
func (c *checker) local() (t ValType, set bool) {
	l, index := &c.locals, c.in.Index
	if index < uint32(len(l.params)) {
		return l.params[index], true
	}
	run := sort.Search(len(l.runs), func(i int) bool { return index < l.runs[i].end })
	if run == len(l.runs) {
		c.invalid("unknown local %d", index)
		return I32, true
	}
	t = l.runs[run].typ
	return t, t.Defaultable() || l.initialized[index]
}

func (c *checker) localGet() {
	t, set := c.local()
	if !set {
		c.invalid("uninitialized local %d of type %v", c.in.Index, t)
	}
	c.push(t)
}

func (c *checker) localSet() {
	t, set := c.local()
	if l := &c.locals; !set {
		if l.initialized == nil {
			l.initialized = map[uint32]bool{}
		}
		l.initialized[c.in.Index] = true
		l.initOrder = append(l.initOrder, c.in.Index)
	}
	if c.pop(t); c.in.Op == LocalTee {
		c.push(t)
	}
}

func (c *checker) globalGet() { c.push(c.global(c.in.Index).Type) }

func (c *checker) globalSet() {
	g := c.global(c.in.Index)
	if !g.Mutable {
		c.invalid("immutable global %d cannot be set", c.in.Index)
	}
	c.pop(g.Type)
}

func (c *checker) drop() { c.popAny("a value") }

func (c *checker) selectUntyped() {
	c.pop(I32)
	second, first := c.popAny("a value"), c.popAny("two values")
	if first == unknownType {
		first = second
	}
	if first.IsRef() {
		c.mismatch("numbers or vectors unless it states a type", first.String())
		return
	}
	c.expect(second, first)
	c.push(first)
}

func (c *checker) selectTyped() {
	if n := len(c.in.Types); n != 1 {
		c.invalid("invalid result arity: select has one result, found %d", n)
		return
	}
	t := c.valType(c.in.Type)
	c.pop(t, t, I32)
	c.push(t)
}
