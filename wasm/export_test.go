package wasm

import (
	"fmt"
	"reflect"
)

// CompareFastPath decodes data with and without fastRun, and describes any difference.
// It must not run beside another Decode.
func CompareFastPath(data []byte) error {
	fast, fastErr := Decode(data, AllFeatures)
	saved := fastOps
	clear(fastOps[:])
	slow, slowErr := Decode(data, AllFeatures)
	fastOps = saved
	if !reflect.DeepEqual(fastErr, slowErr) || !reflect.DeepEqual(fast, slow) {
		return fmt.Errorf("the fast path changes the outcome: error %v, and without it %v", fastErr, slowErr)
	}
	return nil
}

// HasTypingRule reports whether the validator has a rule written for op.
func HasTypingRule(op Opcode) bool { return typingRules[op] != nil }
