package mechanism

import (
	"fmt"
	"slices"
	"strings"
)

// Set is a set of mechanisms.
type Set uint32

// The mechanisms, in the order of Names.
const (
	Rules Set = 1 << iota
	GVN
	Hoist
	Remat
	Predicates
	Memory
	Alias
	Escape
	Inline
	Thread
	SpillRemat
	SpillSlots
	SpillPlacement
	SpillRedundant
	SpillFold
	Profile
	Speculate
	Reassociate
)

// Names lists the mechanisms as WRUN_DISABLE spells them.
var Names = []string{
	"rules", "gvn", "hoist", "remat", "predicates", "memory", "alias", "escape", "inline", "thread",
	"spill-remat", "spill-slots", "spill-placement", "spill-redundant", "spill-fold", "profile", "speculate", "reassociate",
}

// Has reports whether s holds any of m.
func (s Set) Has(m Set) bool { return s&m != 0 }

// Parse returns the set of the named mechanisms.
func Parse(names []string) (Set, error) {
	var set Set
	for _, name := range names {
		i := slices.Index(Names, name)
		if i < 0 {
			return 0, fmt.Errorf("no mechanism is named %q: want one of %s", name, strings.Join(Names, ", "))
		}
		set |= 1 << i
	}
	return set, nil
}
