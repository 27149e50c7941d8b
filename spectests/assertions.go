package spectests

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// An expectedFailure describes an assertion that something goes wrong.
type expectedFailure struct {
	want         string
	instantiates bool // a module is instantiated, not just compiled
	accepts      func(err error, message string) bool
}

// The words for a refused module are each implementation's own, so only the kind
// of refusal is checked. Those for traps and imports are the specification's.
var expectedFailures = map[text.CommandKind]expectedFailure{
	text.AssertMalformed:       {"a malformed module", false, isMalformed},
	text.AssertInvalid:         {"an invalid module", false, isInvalid},
	text.AssertMalformedCustom: {"a malformed annotation", false, isA[*text.Error]},
	text.AssertInvalidCustom:   {"an invalid annotation", false, isA[*text.Error]},
	text.AssertUnlinkable:      {"a link error", true, isLinkError},
	text.AssertTrap:            {"a trap", true, isTrap},
	text.AssertExhaustion:      {"exhaustion", true, isExhaustion},
	text.AssertException:       {"an exception", true, isA[*jit.Exception]},
}

func (s *script) assert(c *text.Command) error {
	if c.Kind == text.AssertReturn {
		return s.assertReturn(c)
	}
	expected := expectedFailures[c.Kind]
	results, err := s.attempt(c, expected.instantiates)
	if errors.Is(err, errSkipped) {
		return err
	}
	if expected.accepts(err, c.Text) {
		return nil
	}
	want := expected.want
	if c.Text != "" {
		want = fmt.Sprintf("%s (%q)", want, c.Text)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%swant %s, got: %w", subject(c), want, err)
	case c.Action != nil:
		return fmt.Errorf("%swant %s, got %s", subject(c), want, formatValues(results))
	}
	return fmt.Errorf("want %s, but the module was accepted", want)
}

// attempt does what an assertion is about, without binding a module's identifier.
func (s *script) attempt(c *text.Command, instantiate bool) ([]jit.Value, error) {
	if c.Action != nil {
		return s.act(c.Action)
	}
	module, err := s.compile(c.Module)
	if err == nil && instantiate {
		_, err = s.instantiate(module)
	}
	return nil, err
}

func (s *script) assertReturn(c *text.Command) error {
	results, err := s.act(c.Action)
	if err != nil {
		return fmt.Errorf("%swant %v, got: %w", subject(c), c.Results, err)
	}
	if !slices.EqualFunc(c.Results, results, matches) {
		return fmt.Errorf("%swant %v, got %s", subject(c), c.Results, formatValues(results))
	}
	return nil
}

// subject names the export that a command acts on, to start a message.
func subject(c *text.Command) string {
	if c.Action == nil {
		return ""
	}
	return fmt.Sprintf("%q: ", c.Action.Export)
}

func isA[E error](err error, _ string) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func isRefusal(err error, kind wasm.ErrorKind) bool {
	refusal, ok := errors.AsType[*wasm.Error](err)
	return ok && refusal.Kind == kind
}

func isMalformed(err error, message string) bool {
	return isA[*text.Error](err, message) || isRefusal(err, wasm.Malformed)
}

// isInvalid also accepts the use of a feature that the script predates. The use
// of any other disabled feature has been skipped by now.
func isInvalid(err error, _ string) bool {
	return isRefusal(err, wasm.Invalid) || isRefusal(err, wasm.Disabled)
}

func isLinkError(err error, message string) bool {
	link, ok := errors.AsType[*jit.LinkError](err)
	return ok && slices.ContainsFunc(link.Problems, func(p jit.ImportProblem) bool {
		return strings.HasPrefix(p.String(), message)
	})
}

// isTrap lets a script give just the start of a trap's words, or follow them
// with an element's index, which a trap does not carry.
func isTrap(err error, message string) bool {
	trap, ok := errors.AsType[*jit.Trap](err)
	return ok && strings.HasPrefix(trap.Kind.String(), strings.TrimRight(message, " 0123456789"))
}

func isExhaustion(err error, message string) bool {
	trap, ok := errors.AsType[*jit.Trap](err)
	return ok && trap.Kind == jit.TrapStackOverflow && isTrap(err, message)
}
