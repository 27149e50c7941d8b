package vm

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// evaluate runs a constant expression. It may collect, so the result must be stored
// in a root before anything else is allocated.
func (s *store) evaluate(ctx context.Context, i *Instance, expr wasm.ConstExpr) (operand, error) {
	defer s.dropOperands()
	var in wasm.Instr
	stop := until(ctx)
	for r := wasm.NewReader(expr); r.Next(&in) && in.Op != wasm.End; {
		// A few bytes can fill a large array or table, and a module can do so endlessly.
		if err := stop(); err != nil {
			return operand{}, err
		}
		result, err := s.step(stop, i, &in)
		if err != nil {
			return operand{}, err
		}
		s.operands = append(s.operands, result)
	}
	return s.operands[0], nil
}

// pop removes operands. They stay in place, and up to date, until the next push or allocation.
func (s *store) pop(count int) []operand {
	rest := len(s.operands) - count
	popped := s.operands[rest:]
	s.operands = s.operands[:rest]
	return popped
}

func (s *store) step(stop stopper, i *Instance, in *wasm.Instr) (operand, error) {
	switch in.Op {
	case wasm.I32Const, wasm.I64Const, wasm.F32Const, wasm.F64Const:
		return operand{low: in.Value}, nil
	case wasm.V128Const:
		return operand{low: binary.LittleEndian.Uint64(in.V128[:]), high: binary.LittleEndian.Uint64(in.V128[8:]), wide: true}, nil
	case wasm.GlobalGet:
		return loadOperand(i.cell(in.Index)[:], i.module.wasm.CanonicalGlobal(in.Index).Type), nil
	case wasm.RefNull:
		return operand{}, nil
	case wasm.RefFunc:
		return operand{low: i.funcRef(in.Index)}, nil
	case wasm.RefI31:
		return operand{low: i31(s.pop(1)[0].low)}, nil
	case wasm.AnyConvertExtern, wasm.ExternConvertAny:
		return s.pop(1)[0], nil
	case wasm.StructNew, wasm.StructNewDefault:
		return s.constantStruct(i, in)
	case wasm.ArrayNew, wasm.ArrayNewDefault, wasm.ArrayNewFixed:
		return s.constantArray(stop, i, in)
	}
	args := s.pop(2)
	return operand{low: arithmetic(in.Op, args[0].low, args[1].low)}, nil
}

func arithmetic(op wasm.Opcode, a, b uint64) uint64 {
	switch op {
	case wasm.I32Add, wasm.I64Add:
		a += b
	case wasm.I32Sub, wasm.I64Sub:
		a -= b
	case wasm.I32Mul, wasm.I64Mul:
		a *= b
	}
	if op.Info().Results[0] == wasm.I32 {
		return a & math.MaxUint32
	}
	return a
}

func (s *store) constantStruct(i *Instance, in *wasm.Instr) (operand, error) {
	fields := i.module.wasm.Types[in.Index].Fields
	offsets, size := abi.StructLayout(fields)
	object, err := s.newObject(i.module.typeIDs[in.Index], uint64(size), 0, &i.budget)
	if err != nil {
		return operand{}, err
	}
	bytes := native.Slice[byte](object, uint64(size))
	clear(bytes[abi.ObjectData:])
	if in.Op == wasm.StructNew {
		for n, value := range s.pop(len(fields)) {
			value.put(bytes[offsets[n]:][:abi.FieldSize(fields[n].Type)])
		}
	}
	return operand{low: object, collected: true}, nil
}

func (s *store) constantArray(stop stopper, i *Instance, in *wasm.Instr) (operand, error) {
	length := in.Index2
	if in.Op != wasm.ArrayNewFixed {
		length = uint32(s.pop(1)[0].low)
	}
	array, err := s.newArray(i, in.Index, length)
	if err != nil {
		return operand{}, err
	}
	size := i.module.elementSize(in.Index)
	bytes := arrayContents[byte](array, size)
	switch in.Op {
	case wasm.ArrayNewDefault:
		err = inSteps(stop, uint64(len(bytes)), func(offset, size uint64) { clear(bytes[offset:][:size]) })
	case wasm.ArrayNewFixed:
		for n, value := range s.pop(int(length)) {
			value.put(bytes[uint64(n)*size:][:size])
		}
	case wasm.ArrayNew:
		s.pop(1)[0].put(bytes[:min(size, uint64(len(bytes)))])
		for done := int(size); done < len(bytes) && err == nil; err = stop() {
			done += copy(bytes[done:], bytes[:min(done, stepSize)])
		}
	}
	return operand{low: array, collected: true}, err
}

// put writes as many of the operand's low bytes as fill a field.
func (o operand) put(field []byte) {
	var bytes [16]byte
	binary.LittleEndian.PutUint64(bytes[:], o.low)
	binary.LittleEndian.PutUint64(bytes[8:], o.high)
	copy(field, bytes[:])
}
