package engine

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/wrun-project/wrun/wasm"
)

// sourceMap finds source lines in a module's DWARF, which it reads at the first trap.
type sourceMap struct {
	fill     func() // Options.ReadDWARF
	mu       sync.Mutex
	data     *dwarf.Data
	lastUnit dwarf.Offset
	known    map[uint32][]sourceLine
	// deadline ends the lookup under way: crafted DWARF can take quadratic time.
	deadline time.Time
}

type sourceLine struct {
	inlined string // the name of the inlined function that the line is in, if any
	file    string
	line    int
}

// lookup returns the lines that an instruction belongs to, innermost first. Missing
// or damaged information gives none.
func (s *sourceMap) lookup(m *wasm.Module, offset uint32, deadline time.Time) (lines []sourceLine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// debug/dwarf is not hardened against hostile input.
	defer func() {
		if recover() != nil {
			s.data, lines = nil, nil
		}
	}()
	if s.known == nil {
		if s.known = map[uint32][]sourceLine{}; s.fill != nil {
			s.fill()
		}
		s.data, s.lastUnit = readDWARF(m), lastUnit(m.Custom(".debug_info"))
	}
	lines, ok := s.known[offset]
	if s.deadline = deadline; !ok && s.data != nil {
		if lines = s.find(uint64(offset - m.CodeOffset)); s.inTime() {
			s.known[offset] = lines
		}
	}
	return lines
}

func (s *sourceMap) inTime() bool { return time.Until(s.deadline) > 0 }

func (s *sourceMap) covers(entry *dwarf.Entry, pc uint64) bool {
	ranges, _ := s.data.Ranges(entry)
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= pc && pc < r[1] })
}

// seekUnit moves to the children of the compilation unit that covers pc.
func (s *sourceMap) seekUnit(entries *dwarf.Reader, pc uint64) *dwarf.Entry {
	for s.inTime() {
		unit, _ := entries.Next()
		if unit == nil || unit.Tag != dwarf.TagCompileUnit {
			break
		}
		if s.covers(unit, pc) {
			return unit
		}
		if unit.Offset >= s.lastUnit {
			// Skipping the last unit would recurse as deep as its entries nest.
			break
		}
		entries.SkipChildren()
	}
	return nil
}

// lastUnit returns where the last unit of the 32-bit format begins.
func lastUnit(info []byte) (last dwarf.Offset) {
	for at := uint64(0); at+4 <= uint64(len(info)); {
		length := binary.LittleEndian.Uint32(info[at:])
		if length != 0 {
			last = dwarf.Offset(at)
		}
		at += 4 + uint64(length)
	}
	return last
}

func readDWARF(m *wasm.Module) *dwarf.Data {
	data, err := dwarf.New(m.Custom(".debug_abbrev"), nil, nil, m.Custom(".debug_info"),
		m.Custom(".debug_line"), nil, m.Custom(".debug_ranges"), m.Custom(".debug_str"))
	if err != nil {
		return nil
	}
	for _, name := range []string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		if data.AddSection(name, m.Custom(name)) != nil {
			return nil
		}
	}
	return data
}

func (s *sourceMap) find(pc uint64) []sourceLine {
	entries := s.data.Reader()
	unit := s.seekUnit(entries, pc)
	if unit == nil {
		return nil
	}
	table, err := s.data.LineReader(unit)
	if err != nil || table == nil {
		return nil
	}
	innermost, ok := lineAt(table, pc)
	if !ok {
		return nil
	}
	lines := []sourceLine{innermost}
	for _, call := range slices.Backward(s.inlinedCalls(entries, pc)) {
		lines[len(lines)-1].inlined = s.name(call)
		file, _ := call.Val(dwarf.AttrCallFile).(int64)
		line, _ := call.Val(dwarf.AttrCallLine).(int64)
		caller := sourceLine{line: int(line)}
		if files := table.Files(); uint64(file) < uint64(len(files)) && files[file] != nil {
			caller.file = files[file].Name
		}
		lines = append(lines, caller)
	}
	return lines
}

// lineAt scans the whole table, because linkers leave its sequences unsorted.
func lineAt(table *dwarf.LineReader, pc uint64) (sourceLine, bool) {
	previous := dwarf.LineEntry{EndSequence: true}
	for entry := (dwarf.LineEntry{}); table.Next(&entry) == nil; previous = entry {
		if !previous.EndSequence && previous.File != nil && previous.Address <= pc && pc < entry.Address {
			return sourceLine{file: previous.File.Name, line: previous.Line}, true
		}
	}
	return sourceLine{}, false
}

// inlinedCalls lists the inlined calls around pc in the rest of a unit, outermost first.
func (s *sourceMap) inlinedCalls(entries *dwarf.Reader, pc uint64) (calls []*dwarf.Entry) {
	// Counting depth also ends the endless null entries of a truncated unit.
	for depth := 1; depth > 0 && len(calls) < maxTrace && s.inTime(); {
		entry, _ := entries.Next()
		if entry == nil || entry.Tag == dwarf.TagCompileUnit {
			break
		}
		if entry.Children {
			depth++
		} else if entry.Tag == 0 {
			depth--
		}
		if entry.Tag == dwarf.TagInlinedSubroutine && s.covers(entry, pc) {
			calls = append(calls, entry)
		}
	}
	return calls
}

// name follows an inlined call to its function, and a method's to its declaration.
func (s *sourceMap) name(entry *dwarf.Entry) (name string) {
	for _, link := range []dwarf.Attr{dwarf.AttrAbstractOrigin, dwarf.AttrSpecification} {
		offset, ok := entry.Val(link).(dwarf.Offset)
		if !ok || name != "" {
			break
		}
		r := s.data.Reader()
		r.Seek(offset)
		if entry, _ = r.Next(); entry == nil {
			break
		}
		name, _ = entry.Val(dwarf.AttrName).(string)
	}
	return name
}
