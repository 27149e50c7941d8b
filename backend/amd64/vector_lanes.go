package amd64

import (
	"math/bits"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// loadsLane reports whether a scalar is a load of exactly one lane, that its user can perform.
func (t *selector) loadsLane(l lane, v ssa.Value) bool {
	in := t.Inst(v)
	return (t.foldable(v) || in.Op.Is(ssa.Loads) && t.CanFold(v)) && t.Func.AccessBytes(in) == uint32(l.bytes())
}

func (t *selector) splat(l lane, x ssa.Value) vec {
	switch in := t.Inst(x); {
	case in.Op == ssa.Const:
		return t.repeated(l, in.Imm)
	case t.loadsLane(l, x) && (t.v3 || l == lane64):
		return t.fromSource(vpbroadcast[l], t.fold(x), 0)
	case in.Type.InVectorRegister():
		return t.broadcast(l, many(x))
	case t.hasAVX512():
		return t.fromSource(vpbroadcastInteger[l], register(t.UseLow(x)), 0)
	default:
		return t.broadcast(l, t.fromSource(movdIn.sized(in.Type), t.source(x), 0))
	}
}

// broadcast copies the first lane to all. It reads no more of x, which may be a scalar.
func (t *selector) broadcast(l lane, x vec) vec {
	switch {
	case t.v3 || l == lane64:
		return t.fromSource(vpbroadcast[l], register(backend.Foldable(t.in(x))), 0)
	case l == lane32:
		return t.op1Imm(pshufd, x, 0)
	case l == lane16:
		return t.op2(pshufb, x, t.repeated(l, 0x0100))
	}
	return t.op2(pshufb, x, t.zero())
}

func (t *selector) replace(l lane, x vec, y ssa.Value, index int64) vec {
	float := t.Inst(y).Type.InVectorRegister()
	switch {
	case t.loadsLane(l, y):
		return t.withSource(pinsr[l], t.in(x), t.fold(y), index)
	case !float:
		return t.withSource(pinsr[l], t.in(x), register(backend.Foldable(t.UseLow(y))), index)
	case l == lane32:
		return t.withSource(insertps, t.in(x), register(backend.Foldable(t.Use(y))), index<<4)
	case index == 0:
		return t.withSource(movsd, t.in(x), register(t.Use(y)), 0)
	}
	return t.withSource(movlhps, t.in(x), register(backend.Foldable(t.Use(y))), 0)
}

func (t *selector) selectExtract(v ssa.Value, in *ssa.Inst, op *vectorOp) {
	x, index := t.Use(in.Args[0]), int64(in.Imm)
	extract := mir.Inst{Op: formExtract, Encoding: uint32(pextr[op.lane]), Imm: index}
	switch float := in.Type.InVectorRegister(); {
	case float && index == 0:
		t.Emit(mir.Inst{Op: formCopy, Flags: mir.Tied}, t.Def(v), x)
	case float && op.lane == lane32:
		t.emit(formUnary, pshufd, index, register(x), t.Def(v))
	case float:
		t.emit(formUnary, pshufd, 0b11_10_11_10, register(x), t.Def(v))
	case op.enc != 0:
		unsigned := t.NewDef(ssa.I32)
		t.Emit(extract, unsigned, x)
		t.emit(formUnary, op.enc, 0, register(backend.UseOf(unsigned)), t.Def(v))
	case op.lane >= lane32 && index == 0:
		t.Emit(mir.Inst{Op: formExtract, Encoding: uint32(movdOut.sized(in.Type))}, t.Def(v), x)
	default:
		t.Emit(extract, t.Def(v), x)
	}
}

// selectLaneStore stores a lane, or its low bytes, straight from its vector.
func (t *selector) selectLaneStore(store, x ssa.Value, bytes uint32) bool {
	op, stored := t.vectorOp(x), lane(bits.TrailingZeros32(bytes))
	if op.kind != asExtract || stored > op.lane || !t.IsSole(x) {
		return false
	}
	extract := t.Inst(x)
	enc, index := pextr[stored], int64(extract.Imm)<<(op.lane-stored)
	switch {
	case index == 0 && stored == lane32:
		enc = stores[ssa.F32]
	case index == 0 && stored == lane64:
		enc = stores[ssa.F64]
	}
	t.emit(formStore, enc, index, t.address(store), t.Use(extract.Args[0]))
	return true
}
