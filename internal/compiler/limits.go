package compiler

import (
	"fmt"
	"sync"
)

// limits bound the memory that one function takes to compile. They are in the units of
// frontend.Translator.Size, of which real code has about one for each two bytes.
type limits struct {
	// A function above optimized gets quick code instead, and one above counted gets no
	// counters, since it is unlikely to be optimized. One above quick is refused.
	optimized, counted, quick int
}

var defaultLimits = limits{optimized: 500_000, counted: 1_000_000, quick: 2_000_000}

// largeSize is the size above which functions are optimized one at a time in the whole
// process, and above which their working arrays are not kept.
const largeSize = 150_000

var optimizingLarge sync.Mutex

func (l limits) refusal() error {
	return fmt.Errorf("it is too large: the limit is %d operations, about %d MB of usual code", l.quick, l.quick*2/1e6)
}
