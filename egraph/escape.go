package egraph

import (
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// scalarReplacer turns the fields of objects that do not escape into SSA values.
type scalarReplacer struct {
	f        *ssa.Func
	objects  []object // by Value
	fields   []field
	old      []ssa.Value
	cleared  int // variables
	promoter ssa.Promoter
}

type object struct {
	fields, count   uint32 // a list in scalarReplacer.fields
	placed, escapes bool
}

type field struct {
	offset   int32
	size     uint32
	t        ssa.Type
	variable uint64
	next     uint32
}

const maxFields = 32

// run removes each Alloc that is only read and written at constant offsets, or tested,
// and reports whether there was one. Its fields become variables, and those are promoted.
// An object that only such an object held is left for the next round.
//
// It requires a simplified function.
func (r *scalarReplacer) run(f *ssa.Func) bool {
	f.OrderBlocks()
	r.f, r.objects, r.fields = f, reuse.Zeroed(r.objects, len(f.Insts)), append(r.fields[:0], field{})
	for _, b := range f.Flow.Order {
		for _, phi := range f.Blocks[b].Phis {
			r.inspect(phi)
		}
		for _, v := range f.Blocks[b].Insts {
			r.inspect(v)
		}
	}
	if !r.declareVariables() {
		return false
	}
	for _, b := range f.Flow.Order {
		r.old = append(r.old[:0], f.Blocks[b].Insts...)
		f.Blocks[b].Insts = f.Blocks[b].Insts[:0]
		for _, v := range r.old {
			if b == 0 && f.Insts[v].Op != ssa.Param {
				r.clearReferences()
			}
			r.rewrite(b, v)
		}
	}
	r.promoter.Run(f)
	return true
}

func (r *scalarReplacer) isScalar(v ssa.Value) bool {
	return r.f.Insts[v].Op == ssa.Alloc && !r.objects[v].escapes
}

func (r *scalarReplacer) inspect(v ssa.Value) {
	in := &r.f.Insts[v]
	r.objects[v].placed = true
	for i, arg := range r.f.Args(v) {
		switch {
		case !r.isScalar(arg), in.Op == ssa.Eq, in.Op == ssa.Ne, in.Op == ssa.Bitcast && in.Type == ssa.I64:
		case i != 0 || !in.Op.Is(ssa.Loads|ssa.Stores) || in.Args[1] != 0 || r.fieldOf(in) == nil:
			r.objects[arg].escapes = true
		}
	}
}

// fieldOf finds or adds the field that an access touches. It returns nil if the access
// overlaps another without matching it, or if the object has too many fields.
func (r *scalarReplacer) fieldOf(in *ssa.Inst) *field {
	holder := &r.objects[in.Args[0]]
	wanted := field{offset: in.Offset(), size: r.f.AccessBytes(in), t: in.Type, next: holder.fields}
	if in.Op.Is(ssa.Stores) {
		wanted.t = r.f.Insts[in.Args[2]].Type
	}
	for i := holder.fields; i != 0; i = r.fields[i].next {
		switch known := &r.fields[i]; {
		case known.offset == wanted.offset && known.size == wanted.size && (known.t == wanted.t || known.t.IsInt() && wanted.t.IsInt()):
			return known
		case known.offset < wanted.offset+int32(wanted.size) && wanted.offset < known.offset+int32(known.size):
			return nil
		}
	}
	if holder.count == maxFields || !wanted.t.IsInt() && wanted.size != wanted.t.Size() {
		return nil
	}
	holder.fields, holder.count = uint32(len(r.fields)), holder.count+1
	r.fields = append(r.fields, wanted)
	return &r.fields[holder.fields]
}

// declareVariables reports whether any object can go.
func (r *scalarReplacer) declareVariables() (found bool) {
	r.cleared = len(r.f.Vars)
	for v := range r.objects {
		if !r.isScalar(ssa.Value(v)) || !r.objects[v].placed {
			continue
		}
		found = true
		for i := r.objects[v].fields; i != 0; i = r.fields[i].next {
			slot := &r.fields[i]
			if slot.t.IsInt() && slot.size < 8 {
				slot.t = ssa.I32
			}
			slot.variable = uint64(len(r.f.Vars))
			r.f.Vars = append(r.f.Vars, slot.t)
		}
	}
	return found
}

// clearReferences sets the new Ref variables on entry, in case they stay in the frame.
func (r *scalarReplacer) clearReferences() {
	for f := r.f; r.cleared < len(f.Vars); r.cleared++ {
		if f.Vars[r.cleared] == ssa.Ref {
			f.Emit(0, ssa.Inst{Op: ssa.SetVar, Args: [3]ssa.Value{f.Zero(ssa.Ref)}, Imm: uint64(r.cleared)})
		}
	}
}

// rewrite places an instruction in a block, or what replaces it.
func (r *scalarReplacer) rewrite(b ssa.BlockID, v ssa.Value) {
	f := r.f
	in := f.Insts[v]
	switch {
	case r.isScalar(v):
	case in.Op.Is(ssa.Variadic) || !r.isScalar(in.Args[0]) && !r.isScalar(in.Args[1]):
		f.Place(b, v)
	case in.Op == ssa.Bitcast: // all that may be read is that it is neither null nor an i31
		f.Replace(v, f.Const(ssa.I64, 8))
	case in.Op.Is(ssa.Compares):
		same, _ := ssa.Eval(in.Op, ssa.I32, ssa.Ref, [3]uint64{uint64(in.Args[0]), uint64(in.Args[1])})
		f.Replace(v, f.Const(ssa.I32, same))
	case in.Op.Is(ssa.Stores):
		slot := r.fieldOf(&in)
		f.Emit(b, ssa.Inst{Op: ssa.SetVar, Args: [3]ssa.Value{r.resize(b, in.Args[2], slot.t)}, Imm: slot.variable})
	default:
		slot := r.fieldOf(&in)
		x := r.resize(b, f.Emit(b, ssa.Inst{Op: ssa.GetVar, Type: slot.t, Imm: slot.variable}), in.Type)
		if op := extensions[in.Op]; op != ssa.Invalid {
			extension := ssa.Inst{Op: op, Type: in.Type, Args: [3]ssa.Value{x}}
			if op == ssa.And {
				extension.Args[1] = f.Const(in.Type, lowBits(8*uint64(slot.size)))
			}
			x = f.Emit(b, extension)
		}
		f.Replace(v, x)
	}
}

func (r *scalarReplacer) resize(b ssa.BlockID, x ssa.Value, t ssa.Type) ssa.Value {
	if r.f.Insts[x].Type == t {
		return x
	}
	return r.f.Emit(b, ssa.Inst{Op: resizing(t), Type: t, Args: [3]ssa.Value{x}})
}
