package wasm

func (d *DefType) ref() ValType         { return d.refs[0] }
func (d *DefType) nullableRef() ValType { return d.refs[1] }

func (c *checker) refNull()      { c.push(c.valType(c.in.Type)) }
func (c *checker) refAsNonNull() { c.push(c.popRef().NonNull()) }

func (c *checker) refIsNull() {
	c.popRef()
	c.push(I32)
}

func (c *checker) refFunc() {
	def := c.funcType(c.in.Index)
	if c.err == nil && !c.m.Funcs[c.in.Index].Referenced {
		c.invalid("undeclared function reference: function %d is in no export, element segment or global", c.in.Index)
	}
	c.push(def.ref())
}

// popCastOperand pops any reference in the hierarchy of the cast's target.
func (c *checker) popCastOperand() { c.pop(RefType(c.m.Top(c.valType(c.in.Type)), true)) }

func (c *checker) refTest() {
	c.popCastOperand()
	c.push(I32)
}

func (c *checker) refCast() {
	c.popCastOperand()
	c.push(c.in.Type)
}

func (c *checker) anyConvertExtern() { c.convert(ExternRef, HeapAny) }
func (c *checker) externConvertAny() { c.convert(AnyRef, HeapExtern) }

func (c *checker) convert(from ValType, to HeapType) {
	ref := c.popRef()
	c.expect(ref, from)
	c.push(RefType(to, ref.Nullable()))
}

// popRepeated pops n operands, last first, but stops where unreachable code runs out.
func (c *checker) popRepeated(n int, typeOf func(i int) ValType) {
	for ; n > 0 && c.err == nil; n-- {
		if c.stack[len(c.stack)-1] == frameMark && c.top().unreachable {
			return
		}
		c.pop(typeOf(n - 1).Unpacked())
	}
}

func (c *checker) needDefaults(def *DefType) {
	if def.lacksDefault {
		c.invalid("%v wants defaultable fields, which type %d lacks", c.in.Op, c.in.Index)
	}
}

// read pushes a field's value. Packed fields, and only they, are read with an extension.
func (c *checker) read(f Field, what string, extends bool) {
	switch {
	case f.Type.IsPacked() && !extends:
		c.invalid("%s is packed: %v cannot read %v", what, c.in.Op, f.Type)
	case !f.Type.IsPacked() && extends:
		c.invalid("%s is unpacked: %v cannot read %v", what, c.in.Op, f.Type)
	}
	c.push(f.Type.Unpacked())
}

func (c *checker) structNew() {
	def := c.defType(c.in.Index, HeapStruct)
	c.popRepeated(len(def.Fields), func(i int) ValType { return def.Fields[i].Type })
	c.push(def.ref())
}

func (c *checker) structNewDefault() {
	def := c.defType(c.in.Index, HeapStruct)
	c.needDefaults(def)
	c.push(def.ref())
}

func (c *checker) structField() (*DefType, Field) {
	def := c.defType(c.in.Index, HeapStruct)
	if !c.known(c.in.Index2, len(def.Fields), "field") {
		return def, Field{Type: I32}
	}
	return def, def.Fields[c.in.Index2]
}

func (c *checker) structGet() {
	def, field := c.structField()
	c.pop(def.nullableRef())
	c.read(field, "field", c.in.Op != StructGet)
}

func (c *checker) structSet() {
	def, field := c.structField()
	if !field.Mutable {
		c.invalid("immutable field %d of type %d cannot be set", c.in.Index2, c.in.Index)
	}
	c.pop(def.nullableRef(), field.Type.Unpacked())
}

// array returns the instruction's array type and the type of its elements.
func (c *checker) array() (*DefType, ValType) {
	def := c.defType(c.in.Index, HeapArray)
	return def, def.Fields[0].Type
}

func (c *checker) mutableArray() (*DefType, ValType) {
	def, elem := c.array()
	if !def.Fields[0].Mutable {
		c.invalid("immutable array of type %d cannot be changed", c.in.Index)
	}
	return def, elem
}

// arraySegment checks that the instruction's segment can fill an array of elem.
func (c *checker) arraySegment(elem ValType) {
	if c.in.Op.Info().Imm == ImmTypeElem {
		c.storable(c.segmentType(c.in.Index2), elem)
		return
	}
	if elem.IsRef() {
		c.invalid("array type is not numeric or vector: type %d holds %v", c.in.Index, elem)
	}
	c.dataSegment(c.in.Index2)
}

func (c *checker) arrayNew() {
	def, elem := c.array()
	c.pop(elem.Unpacked(), I32)
	c.push(def.ref())
}

func (c *checker) arrayNewDefault() {
	def, _ := c.array()
	c.needDefaults(def)
	c.pop(I32)
	c.push(def.ref())
}

func (c *checker) arrayNewFixed() {
	def, elem := c.array()
	if c.in.Index2 > MaxArrayNewFixed {
		c.fail(TooLarge, "too many operands of array.new_fixed: %d, and the limit is %d", c.in.Index2, MaxArrayNewFixed)
	}
	c.popRepeated(int(c.in.Index2), func(int) ValType { return elem })
	c.push(def.ref())
}

func (c *checker) arrayNewSegment() {
	def, elem := c.array()
	c.arraySegment(elem)
	c.pop(I32, I32)
	c.push(def.ref())
}

func (c *checker) arrayGet() {
	def, _ := c.array()
	c.pop(def.nullableRef(), I32)
	c.read(def.Fields[0], "array", c.in.Op != ArrayGet)
}

func (c *checker) arraySet() {
	def, elem := c.mutableArray()
	c.pop(def.nullableRef(), I32, elem.Unpacked())
}

func (c *checker) arrayFill() {
	def, elem := c.mutableArray()
	c.pop(def.nullableRef(), I32, elem.Unpacked(), I32)
}

func (c *checker) arrayCopy() {
	to, elem := c.mutableArray()
	from := c.defType(c.in.Index2, HeapArray)
	if source := from.Fields[0].Type; !c.m.Matches(source, elem) {
		c.invalid("array types do not match: elements of %v cannot be stored as %v", source, elem)
	}
	c.pop(to.nullableRef(), I32, from.nullableRef(), I32, I32)
}

func (c *checker) arrayInit() {
	def, elem := c.mutableArray()
	c.arraySegment(elem)
	c.pop(def.nullableRef(), I32, I32, I32)
}
