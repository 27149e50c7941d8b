package egraph

import (
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// stratifiedSets groups references that may point to the same object. A phi or select
// unifies its operands, and each set has one set below it, for all that its objects hold:
//
//	a = alloc; b = alloc     {a}   {b}
//	store a, b                |
//	c = load a               {b, c}
//
// A set is shared if other code may reach its objects, and then so is the set below.
// The others are private: no call changes them, and no other set aliases them.
//
// It would be unsound for linear memory, where any integer is a pointer.
type stratifiedSets struct {
	sets    []set // by Value; empty if the function was not analyzed
	pending [][2]ssa.Value
}

type set struct {
	parent, below ssa.Value
}

// sharedSet stands for everything outside the function, and lies below itself. It has
// the lowest number of all, and so stays a root.
const sharedSet = ssa.TheContext

func (s *stratifiedSets) build(f *ssa.Func, wanted bool) {
	if s.sets = s.sets[:0]; !wanted {
		return
	}
	s.sets = reuse.Zeroed(s.sets, len(f.Insts))
	s.sets[sharedSet].below = sharedSet
	for v := sharedSet + 1; int(v) < len(f.Insts); v++ {
		if !isObject(f, v) {
			s.sets[v].parent = sharedSet
		}
	}
	for _, b := range f.Flow.Order {
		for _, phi := range f.Blocks[b].Phis {
			s.constrain(f, phi)
		}
		for _, v := range f.Blocks[b].Insts {
			s.constrain(f, v)
		}
	}
}

func (s *stratifiedSets) constrain(f *ssa.Func, v ssa.Value) {
	in, args := &f.Insts[v], f.Args(v)
	switch op := in.Op; {
	case op == ssa.Phi || op == ssa.Select:
		for _, arg := range args {
			if isObject(f, arg) {
				s.unify(v, arg)
			}
		}
	case op.Is(ssa.Loads):
		s.hold(f, args[0], v)
	case op.Is(ssa.Stores):
		s.hold(f, args[0], args[2])
	case op == ssa.Alloc || op == ssa.Eq || op == ssa.Ne || op == ssa.Bitcast && in.Type != ssa.Ref:
	default:
		for _, arg := range args {
			if isObject(f, arg) {
				s.unify(sharedSet, arg)
			}
		}
		if in.Type == ssa.Ref {
			s.unify(sharedSet, v)
		}
	}
}

func isObject(f *ssa.Func, v ssa.Value) bool {
	return f.Insts[v].Type == ssa.Ref && f.Insts[v].Op != ssa.Const
}

// hold notes that the storage at a base holds a value.
func (s *stratifiedSets) hold(f *ssa.Func, base, v ssa.Value) {
	if !isObject(f, v) {
		return
	}
	if holder := &s.sets[s.find(base)]; holder.below == 0 {
		holder.below = v
	} else {
		s.unify(holder.below, v)
	}
}

func (s *stratifiedSets) find(v ssa.Value) ssa.Value {
	for s.sets[v].parent != 0 {
		parent := s.sets[v].parent
		if above := s.sets[parent].parent; above != 0 {
			s.sets[v].parent = above
		}
		v = parent
	}
	return v
}

// unify merges two sets, and then the sets below them.
func (s *stratifiedSets) unify(a, b ssa.Value) {
	s.pending = append(s.pending[:0], [2]ssa.Value{a, b})
	for i := 0; i < len(s.pending); i++ {
		a, b := s.find(s.pending[i][0]), s.find(s.pending[i][1])
		if a == b {
			continue
		}
		root, child := &s.sets[min(a, b)], &s.sets[max(a, b)]
		if child.parent = min(a, b); root.below == 0 {
			root.below = child.below
		} else if child.below != 0 {
			s.pending = append(s.pending, [2]ssa.Value{root.below, child.below})
		}
	}
}

// knows reports whether a reference existed when the sets were built.
func (s *stratifiedSets) knows(v ssa.Value) bool { return int(v) < len(s.sets) }

// isPrivate reports whether only this function can reach what a base points to.
func (s *stratifiedSets) isPrivate(v ssa.Value) bool { return s.knows(v) && s.find(v) != sharedSet }

// areApart reports whether two bases never point to the same object.
func (s *stratifiedSets) areApart(a, b ssa.Value) bool {
	return s.knows(a) && s.knows(b) && s.find(a) != s.find(b)
}
