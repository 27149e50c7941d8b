package wasm

// narrower returns the type of a length that must suit two address types.
func narrower(a, b ValType) ValType {
	if a == I64 {
		return b
	}
	return I32
}

func (c *checker) memorySize() { c.push(c.memoryAddress(c.in.Index)) }

func (c *checker) memoryGrow() {
	address := c.memoryAddress(c.in.Index)
	c.pop(address)
	c.push(address)
}

func (c *checker) memoryFill() {
	address := c.memoryAddress(c.in.Index)
	c.pop(address, I32, address)
}

func (c *checker) memoryCopy() {
	to, from := c.memoryAddress(c.in.Index), c.memoryAddress(c.in.Index2)
	c.pop(to, from, narrower(to, from))
}

func (c *checker) memoryInit() {
	address := c.memoryAddress(c.in.Index2)
	c.dataSegment(c.in.Index)
	c.pop(address, I32, I32)
}

func (c *checker) dataDrop() { c.dataSegment(c.in.Index) }
func (c *checker) elemDrop() { c.segmentType(c.in.Index) }

// mutatedTable looks up a table that the instruction changes.
func (c *checker) mutatedTable(index uint32) TableType {
	t := c.table(index)
	if c.mutatedTables == nil {
		c.mutatedTables = map[uint32]bool{}
	}
	if c.err == nil {
		c.mutatedTables[index] = true
	}
	return t
}

// readTable looks up a table whose elements the instruction reads.
func (c *checker) readTable(index uint32) TableType {
	t := c.table(index)
	if c.readTables == nil {
		c.readTables = map[uint32]bool{}
	}
	if c.err == nil {
		c.readTables[index] = true
	}
	return t
}

func (c *checker) tableSize() { c.push(c.table(c.in.Index).AddressType()) }

func (c *checker) tableGet() {
	t := c.readTable(c.in.Index)
	c.pop(t.AddressType())
	c.push(t.Elem)
}

func (c *checker) tableSet() {
	t := c.mutatedTable(c.in.Index)
	c.pop(t.AddressType(), t.Elem)
}

func (c *checker) tableGrow() {
	t := c.mutatedTable(c.in.Index)
	c.pop(t.Elem, t.AddressType())
	c.push(t.AddressType())
}

func (c *checker) tableFill() {
	t := c.mutatedTable(c.in.Index)
	c.pop(t.AddressType(), t.Elem, t.AddressType())
}

func (c *checker) tableCopy() {
	to, from := c.mutatedTable(c.in.Index), c.readTable(c.in.Index2)
	c.storable(from.Elem, to.Elem)
	c.pop(to.AddressType(), from.AddressType(), narrower(to.AddressType(), from.AddressType()))
}

func (c *checker) tableInit() {
	t := c.mutatedTable(c.in.Index2)
	c.storable(c.segmentType(c.in.Index), t.Elem)
	c.pop(t.AddressType(), I32, I32)
}
