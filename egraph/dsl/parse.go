package dsl

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/wrun-project/wrun/ssa"
)

// Rule says that a pattern equals a result wherever a condition holds.
type Rule struct {
	Where, Text     string
	Pattern, Result *Term
	Condition       string // Go code, or empty
	// Replaces says that the result is always better. Otherwise costs decide.
	Replaces bool
}

// Kind is the sort of a Term.
type Kind uint8

// The kinds of terms.
const (
	Operation Kind = iota // (add x y)
	Variable              // x
	Constant              // #c, which binds or gives the bits of an integer constant
	Literal               // -1
	Computed              // {Go code that gives the bits of a constant}
	Built                 // [Go code that gives a value]
)

// Term is a pattern, a result or a part of either.
type Term struct {
	Kind Kind
	Op   ssa.Op
	Args []*Term
	Text string // a name, a number or Go code
	// Alias names the value of an Operation, as in sum@(add x y).
	Alias string
}

// Load parses the .rules files of a directory, in the order of their names.
func Load(dir fs.FS) ([]Rule, error) {
	names, err := fs.Glob(dir, "*.rules")
	if err != nil {
		return nil, err
	}
	var rules []Rule
	for _, name := range names {
		source, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		more, err := Parse(name, string(source))
		if err != nil {
			return nil, err
		}
		rules = append(rules, more...)
	}
	return rules, nil
}

// Parse parses one file, and expands its families of rules.
func Parse(name, source string) ([]Rule, error) {
	var rules []Rule
	var family []*strings.Replacer
	for i, line := range strings.Split(source, "\n") {
		where := fmt.Sprintf("%s:%d", name, i+1)
		line, _, _ = strings.Cut(line, ";")
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		if !strings.HasPrefix(line, "\t") {
			family = []*strings.Replacer{strings.NewReplacer()}
		}
		if header, ok := strings.CutPrefix(line, "each "); ok {
			var err error
			if family, err = parseFamily(header); err != nil {
				return nil, fmt.Errorf("%s: %w", where, err)
			}
			continue
		}
		for _, member := range family {
			rule := Rule{Where: where, Text: member.Replace(text)}
			if err := rule.parse(); err != nil {
				return nil, fmt.Errorf("%s: %w", where, err)
			}
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

// parseFamily parses "A/B in eq/ne lt_u/ge_u".
func parseFamily(header string) ([]*strings.Replacer, error) {
	words := strings.Fields(header)
	if len(words) < 3 || words[1] != "in" {
		return nil, errors.New("want each NAMES in VALUES")
	}
	var family []*strings.Replacer
	names := strings.Split(words[0], "/")
	for _, row := range words[2:] {
		values := strings.Split(row, "/")
		if len(values) != len(names) {
			return nil, fmt.Errorf("%s does not match %s", row, words[0])
		}
		var pairs []string
		for i := range names {
			pairs = append(pairs, names[i], values[i])
		}
		family = append(family, strings.NewReplacer(pairs...))
	}
	return family, nil
}

func (r *Rule) parse() error {
	p := parser{rest: r.Text}
	r.Pattern = p.term()
	if p.take("if {") {
		r.Condition = p.until("}")
	}
	if r.Replaces = p.take("=>"); !r.Replaces && !p.take("==") {
		p.fail("want => or ==")
	}
	r.Result = p.term()
	switch {
	case p.rest != "":
		p.fail("want the end of the rule")
	case r.Pattern.Kind != Operation:
		p.fail("a pattern starts with an operation")
	case r.Pattern.Op.IsDivision() && !r.Replaces:
		p.fail("a division is not pure, and can only be replaced")
	}
	return p.err
}

type parser struct {
	rest string
	err  error
}

func (p *parser) fail(problem string) {
	if p.err == nil {
		p.err = fmt.Errorf("%s at %q", problem, p.rest)
	}
	p.rest = ""
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimSpace(p.rest), prefix)
	return ok
}

func (p *parser) until(end string) string {
	text, rest, ok := strings.Cut(p.rest, end)
	if p.rest = rest; !ok {
		p.fail("want " + end)
	}
	return text
}

func (p *parser) word() string {
	end := strings.IndexAny(p.rest+" ", " ()")
	if end == 0 {
		p.fail("want a name")
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) term() *Term {
	switch {
	case p.take("("):
		return p.operation()
	case p.take("{"):
		return &Term{Kind: Computed, Text: p.until("}")}
	case p.take("["):
		return &Term{Kind: Built, Text: p.until("]")}
	case p.take("#"):
		return &Term{Kind: Constant, Text: p.word()}
	}
	word := p.word()
	if alias, ok := strings.CutSuffix(word, "@"); ok && p.take("(") {
		term := p.operation()
		term.Alias = alias
		return term
	}
	if _, err := strconv.ParseInt(word, 0, 64); err == nil {
		return &Term{Kind: Literal, Text: word}
	}
	return &Term{Kind: Variable, Text: word}
}

func (p *parser) operation() *Term {
	term := &Term{Kind: Operation, Text: p.word()}
	for op := range ssa.NumOps {
		if op.IsScalar() && op.String() == term.Text {
			term.Op = op
		}
	}
	if term.Op == ssa.Invalid {
		p.fail(term.Text + " is no scalar operation")
	}
	for range term.Op.Info().Args {
		term.Args = append(term.Args, p.term())
	}
	if !p.take(")") {
		p.fail("want )")
	}
	return term
}

// Types returns the types that an op fixes for its result and its operands, or Void where
// they vary. A Select's first operand is an I32 besides.
func Types(op ssa.Op) (result, operands ssa.Type) {
	switch {
	case op == ssa.Wrap:
		return ssa.I32, ssa.I64
	case op == ssa.ExtendS || op == ssa.ExtendU:
		return ssa.I64, ssa.I32
	case op == ssa.Extend32S || op == ssa.MulHighS || op == ssa.MulHighU:
		return ssa.I64, ssa.I64
	case op.Is(ssa.Compares):
		return ssa.I32, ssa.Void
	}
	return ssa.Void, ssa.Void
}
