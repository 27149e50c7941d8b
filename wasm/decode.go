package wasm

// Decode decodes and validates a module that may use the given features, usually
// [AllFeatures]. The module aliases data, which must not change afterwards.
//
// The error is an [*Error], and the same one on every run. A module that is both
// malformed and invalid is reported as malformed.
func Decode(data []byte, features Features) (*Module, error) {
	d := decoder{Reader: NewReader(data), m: &Module{Bytes: data}}
	d.check.rules = rules{m: d.m, enabled: features, dataCount: noDataCount}
	d.header()
	d.sections()
	if d.err != nil {
		return nil, d.err
	}
	err := d.check.err
	if err == nil {
		d.m.Used = d.check.used
		err = validateBodies(d.check.rules)
	}
	if err != nil {
		return nil, d.m.explain(err)
	}
	d.m.readBranchHints()
	return d.m, nil
}

// explain completes a validation error, or replaces it if some body is malformed.
func (m *Module) explain(err *Error) *Error {
	var in Instr
	for i := m.ImportedFuncs; err.Kind == Invalid && i < uint32(len(m.Funcs)); i++ {
		r := m.Body(i)
		r.localRuns(0, func(int, ValType) {})
		r.skipExpr(&in)
		r.expectEnd()
		if r.err != nil && r.err.Kind == Malformed {
			err = r.err
			err.Func = int(i)
		}
	}
	if err.Func >= 0 {
		err.FuncName = m.FuncName(uint32(err.Func))
	}
	return err
}

// decoder reads the sections, and has check validate each item as it arrives. After a
// validation error it only reads on, to see whether the module is malformed as well.
type decoder struct {
	Reader
	m        *Module
	check    checker
	bodies   int // in the code section
	elements int // items in all element segments
}

// validating reports whether the item that starts at pos should be validated.
func (d *decoder) validating(pos int) bool {
	d.check.at = pos
	return d.err == nil && d.check.err == nil
}

// sectionKinds is indexed by section ID. Custom sections, of order 0, may be anywhere.
var sectionKinds = [...]struct {
	name  string
	order int
	read  func(*decoder)
}{
	{"custom", 0, (*decoder).customSection},
	{"type", 1, (*decoder).typeSection},
	{"import", 2, (*decoder).importSection},
	{"function", 3, (*decoder).functionSection},
	{"table", 4, (*decoder).tableSection},
	{"memory", 5, (*decoder).memorySection},
	{"global", 7, (*decoder).globalSection},
	{"export", 8, (*decoder).exportSection},
	{"start", 9, (*decoder).startSection},
	{"element", 10, (*decoder).elementSection},
	{"code", 12, (*decoder).codeSection},
	{"data", 13, (*decoder).dataSection},
	{"data count", 11, (*decoder).dataCountSection},
	{"tag", 6, (*decoder).tagSection},
}

func (d *decoder) sections() {
	for last := 0; d.remaining() > 0; {
		start := d.pos
		kind := &sectionKinds[d.byteUpTo(byte(len(sectionKinds)-1), "section id")]
		if kind.order > last {
			last = kind.order
		} else if kind.order != 0 {
			d.fail(Malformed, start, "unexpected content after last section: the %s section is repeated or out of order", kind.name)
		}
		ahead := d.Reader
		if size := ahead.u32(); uint64(size) > uint64(ahead.remaining()) {
			d.fail(Malformed, start, "unexpected end: the file stops %d bytes into its %s section of %d: was it cut short?", ahead.remaining(), kind.name, size)
		}
		d.Reader = d.sized()
		kind.read(d)
		if d.expectEnd(); d.err != nil {
			return
		}
		d.code = d.m.Bytes
	}
	if declared := len(d.m.Funcs) - int(d.m.ImportedFuncs); declared != d.bodies {
		d.fail(Malformed, d.pos, "function and code section have inconsistent lengths: %d and %d", declared, d.bodies)
	}
	if n := d.check.dataCount; n != noDataCount && n != int64(len(d.m.Datas)) {
		d.fail(Malformed, d.pos, "data count and data section have inconsistent lengths: %d and %d", n, len(d.m.Datas))
	}
}

// expectEnd checks that a section or a body was read to its declared end.
func (r *Reader) expectEnd() {
	if n := r.remaining(); n > 0 {
		r.fail(Malformed, r.pos, "section size mismatch: %d bytes are left over", n)
	}
}

// skipExpr reads past the end that closes an expression, checking only its encoding.
func (r *Reader) skipExpr(in *Instr) {
	for depth := 1; depth > 0; {
		if !r.Next(in) {
			r.failAtEnd()
			return
		}
		switch in.Op {
		case Block, Loop, If, Try, TryTable:
			depth++
		case End, Delegate:
			depth--
		}
	}
}
