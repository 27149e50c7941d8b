package wasm

import (
	"fmt"
	"math"
)

const noDataCount = -1

// rules checks types and indices against the module read so far.
//
// Its first error sticks. A failed lookup returns a harmless stand-in, so that the
// rules read straight through and callers check err once per item or instruction.
type rules struct {
	m         *Module
	enabled   Features
	used      Features
	dataCount int64
	at        int // the offset of what is being checked
	err       *Error
}

func (v *rules) fail(kind ErrorKind, format string, args ...any) {
	if v.err == nil {
		v.err = newError(kind, v.at, format, args...)
	}
}

func (v *rules) invalid(format string, args ...any) { v.fail(Invalid, format, args...) }

// use records the use of features, and reports whether they are all switched on.
func (v *rules) use(features Features) bool {
	v.used |= features
	return v.enabled.Has(features)
}

func (v *rules) need(features Features, what string) {
	if !v.use(features) && v.err == nil {
		missing := features &^ v.enabled
		v.fail(Disabled, "%s needs the feature %v, which is switched off", what, missing)
		v.err.Feature = missing
	}
}

// tagFeature returns the feature that allows tags and throw, which both designs of
// exceptions share.
func (v *rules) tagFeature() Features {
	if v.enabled&(FeatureExceptions|FeatureLegacyExceptions) == FeatureLegacyExceptions {
		return FeatureLegacyExceptions
	}
	return FeatureExceptions
}

// known checks an index into a space of the given size.
func (v *rules) known(index uint32, size int, what string) bool {
	if uint64(index) >= uint64(size) {
		v.invalid("unknown %s %d", what, index)
		return false
	}
	return true
}

// valType checks t, and returns it or a stand-in.
func (v *rules) valType(t ValType) ValType {
	var features Features
	switch heap := t.Heap(); {
	case t == V128:
		features = FeatureSIMD
	case heap.IsIndex():
		if !v.known(heap.Index(), len(v.m.Types), "type") {
			return NullRef
		}
		features = FeatureReferenceTypes | FeatureFunctionReferences
	case t.IsRef():
		features = FeatureReferenceTypes | abstractHeaps[heap].feature
	}
	if !t.Defaultable() {
		features |= FeatureFunctionReferences
	}
	if !v.use(features) {
		v.need(features, "the type "+t.String())
	}
	return t
}

// elemType checks the type of a table's elements, where funcref needs no feature.
func (v *rules) elemType(t ValType) {
	if t != FuncRef {
		v.valType(t)
	}
}

var standInType = DefType{Fields: []Field{{Type: I32}}}

func (v *rules) defType(index uint32, kind HeapType) *DefType {
	if !v.known(index, len(v.m.Types), "type") {
		return &standInType
	}
	def := &v.m.Types[index]
	if def.Kind != kind {
		v.invalid("type mismatch: type %d is %v, not %v", index, def.Kind, kind)
		return &standInType
	}
	return def
}

func (v *rules) funcType(index uint32) *DefType {
	if !v.known(index, len(v.m.Funcs), "function") {
		return &standInType
	}
	return v.m.FuncType(index)
}

func (v *rules) tagParams(index uint32) []ValType {
	if !v.known(index, len(v.m.Tags), "tag") {
		return nil
	}
	return v.m.TagType(index).Params
}

func (v *rules) table(index uint32) TableType {
	if !v.known(index, len(v.m.Tables), "table") {
		return TableType{Elem: FuncRef}
	}
	return v.m.Tables[index].TableType
}

func (v *rules) memoryAddress(index uint32) ValType {
	if !v.known(index, len(v.m.Memories), "memory") {
		return I32
	}
	return v.m.Memories[index].AddressType()
}

func (v *rules) global(index uint32) GlobalType {
	if !v.known(index, len(v.m.Globals), "global") {
		return GlobalType{Type: I32}
	}
	return v.m.Globals[index].GlobalType
}

func (v *rules) segmentType(index uint32) ValType {
	if !v.known(index, len(v.m.Elements), "elem segment") {
		return FuncRef
	}
	return v.m.Elements[index].Type
}

func (v *rules) dataSegment(index uint32) {
	if v.dataCount == noDataCount {
		v.fail(Malformed, "data count section required")
	}
	v.known(index, len(v.m.Datas), "data segment")
}

// reference notes that something outside the function bodies names a function.
func (v *rules) reference(index uint32) {
	if v.known(index, len(v.m.Funcs), "function") {
		v.m.Funcs[index].Referenced = true
	}
}

// storable checks that elements of one type may be copied to a place of another.
func (v *rules) storable(from, to ValType) {
	if !v.m.Matches(from, to) {
		v.invalid("type mismatch: elements of %v cannot be stored as %v", from, to)
	}
}

// recursionGroup validates the types from first on, and gives them their IDs.
func (v *rules) recursionGroup(first int) {
	types := v.m.Types
	for i := first; i < len(types); i++ {
		v.typeDefinition(uint32(i), first)
	}
	if v.err != nil {
		return
	}
	// Members may mention each other, so subtyping can be decided only once all have IDs.
	v.m.keep(internGroup(types, first))
	for i := first; i < len(types); i++ {
		if def := types[i].ID.Def(); def.Super != 0 && !def.extends(def.Super.ID().Def()) {
			v.invalid("sub type %d does not match its supertype %v", i, types[i].Super)
		}
	}
}

func (v *rules) typeDefinition(index uint32, groupStart int) {
	def := &v.m.Types[index]
	def.refs = [2]ValType{RefType(HeapIndex(index), false), RefType(HeapIndex(index), true)}
	if def.Kind != HeapFunc {
		v.need(FeatureGC, "a struct or array type")
	}
	if len(def.Results) > 1 {
		v.need(FeatureMultiValue, "a type with several results")
	}
	for t := range def.valTypes {
		if heap := v.valType(*t).Heap(); heap.IsIndex() && int(heap.Index()) >= groupStart {
			v.need(FeatureGC, "a recursive type")
		}
		def.lacksDefault = def.lacksDefault || !t.Defaultable()
	}
	if def.Super == 0 || !v.known(def.Super.Index(), len(v.m.Types), "type") {
		return
	}
	switch super := &v.m.Types[def.Super.Index()]; {
	case def.Super.Index() >= index:
		v.invalid("sub type %d must come after its supertype %v", index, def.Super)
	case super.Final:
		v.invalid("sub type %d extends the final type %v", index, def.Super)
	case super.depth >= MaxSubtypeDepth:
		v.fail(TooLarge, "sub type %d has too many supertypes: the limit is %d", index, MaxSubtypeDepth)
	default:
		def.depth = super.depth + 1
	}
}

func (v *rules) limits(l Limits) {
	if l.Is64 {
		v.need(FeatureMemory64, "a 64-bit address type")
	}
	if l.HasMax && l.Min > l.Max {
		v.invalid("size minimum must not be greater than maximum: %d and %d", l.Min, l.Max)
	}
}

func (v *rules) tableType(t TableType) {
	v.elemType(t.Elem)
	if !t.Is64 && max(t.Min, t.Max) > math.MaxUint32 {
		v.invalid("table size must be at most 2^32-1")
	}
	v.limits(t.Limits)
}

func (v *rules) memoryType(t MemoryType) {
	if t.PageSizeLog2 != 0 && t.PageSizeLog2 != DefaultPageSizeLog2 {
		v.invalid("invalid custom page size: %d is neither 1 nor 65536", t.PageSize())
		return
	}
	if most := t.AddressablePages(); max(t.Min, t.Max) > most {
		bound := fmt.Sprint(most, " pages")
		if !t.Is64 {
			bound += " (4GiB)"
		}
		v.invalid("memory size must be at most %s", bound)
	}
	v.limits(t.Limits)
	if t.Shared {
		v.need(FeatureThreads, "a shared memory")
		if !t.HasMax {
			v.invalid("shared memory must have maximum")
		}
	}
}

func (v *rules) tagType(index uint32) {
	v.need(v.tagFeature(), "a tag")
	if def := v.defType(index, HeapFunc); len(def.Results) > 0 {
		v.invalid("non-empty tag result type: %v", def)
	}
}

func (v *rules) export(e Export) {
	switch e.Kind {
	case ExternFunc:
		v.reference(e.Index)
	case ExternTable:
		if v.table(e.Index); v.err == nil {
			v.m.Tables[e.Index].Exported = true
		}
	case ExternMemory:
		v.memoryAddress(e.Index)
	case ExternGlobal:
		v.global(e.Index)
	case ExternTag:
		v.tagParams(e.Index)
	}
}
