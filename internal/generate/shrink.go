package generate

import "slices"

// Shrink makes the module as small as it can while fails stays true. It calls fails
// after each change, and undoes the change if that returns false, as it must for a
// module that is no longer valid. A valid module keeps the package's promises.
func (m *Module) Shrink(fails func() bool) {
	s := shrinker{fails: fails, changed: true}
	for s.changed {
		s.changed = false
		s.shrink(m.root)
	}
}

type shrinker struct {
	fails   func() bool
	changed bool
}

// try puts a replacement in the place of n, and keeps it if the module still fails.
func (s *shrinker) try(n *node, replacement node) bool {
	old := *n
	*n = replacement
	if s.fails() {
		s.changed = true
		return true
	}
	*n = old
	return false
}

func (s *shrinker) shrink(n *node) {
	switch {
	case n.isList():
		s.removeItems(n)
		for _, item := range n.children {
			if !item.isList() {
				s.hoist(item, asStatements)
			}
		}
	case n.typ != void:
		plain := simplest(n.typ)
		if n.text == plain.text || s.try(n, *plain) {
			return
		}
		s.hoist(n, func(inner *node) *node {
			if inner.typ != n.typ {
				return nil
			}
			return inner
		})
	}
	// Uses follow definitions, so going backwards frees more to be removed.
	for _, child := range slices.Backward(n.children) {
		s.shrink(child)
	}
}

// removeItems removes runs of a list's items, long ones first.
func (s *shrinker) removeItems(n *node) {
	for run := len(n.children); run > 0; run /= 2 {
		for end := len(n.children); end >= run; end -= run {
			s.try(n, node{children: slices.Concat(n.children[:end-run], n.children[end:])})
		}
	}
}

// asStatements turns a part of a statement into a statement, or returns nil.
func asStatements(part *node) *node {
	switch {
	case part.isList():
		return part
	case part.typ == void || len(part.children) == 0:
		return nil
	case part.typ == i32:
		return &node{text: "(local.set $h (i64.extend_i32_u #))", children: []*node{part}}
	case part.typ == i64:
		return &node{text: "(local.set $h #)", children: []*node{part}}
	}
	return &node{text: "(drop #)", children: []*node{part}}
}

// hoist replaces n with one of its nearest descendants that can be made to fit in its
// place, if that is shorter.
func (s *shrinker) hoist(n *node, fit func(*node) *node) {
	const maxTries = 10
	length := len(n.appendText(nil, 0))
	queue := slices.Clone(n.children)
	for tries := 0; len(queue) > 0 && tries < maxTries; queue = queue[1:] {
		inner := queue[0]
		if fitted := fit(inner); fitted != nil && len(fitted.appendText(nil, 0)) < length {
			if s.try(n, *fitted) {
				return
			}
			tries++
		}
		queue = append(queue, inner.children...)
	}
}
