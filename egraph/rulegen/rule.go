package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/wrun-project/wrun/egraph/dsl"
	"github.com/wrun-project/wrun/ssa"
)

// ruleWriter writes one rule as nested tests and loops, with the result innermost.
type ruleWriter struct {
	*writer
	rule  *dsl.Rule
	bound map[string]string // by name: the Go expression of the value
	open  int               // blocks
	temps int
	err   error
}

func (w *writer) rule(index int, rule *dsl.Rule) error {
	r := ruleWriter{writer: w, rule: rule, bound: map[string]string{}}
	w.line(fmt.Sprintf("\n// %s", rule.Text))
	w.line(fmt.Sprintf("func (g *graph) rule%d(t ssa.Type, p0, p1, p2 ssa.Value) ssa.Value {", index))
	for i, arg := range rule.Pattern.Args {
		r.match(arg, fmt.Sprint("p", i))
	}
	if rule.Condition != "" {
		r.begin(fmt.Sprintf("if %s", rule.Condition))
	}
	t := "t"
	if rule.Pattern.Op.Is(ssa.Compares) {
		t = "ssa.I32"
	}
	w.line(fmt.Sprintf("return %s", r.build(rule.Result, t)))
	w.line(fmt.Sprintf("%sreturn 0\n}", strings.Repeat("}\n", r.open)))
	return r.err
}

func (r *ruleWriter) begin(text string) {
	r.line(text + " {")
	r.open++
}

// isUsed reports whether the condition or the result mentions a name.
func (r *ruleWriter) isUsed(name string) bool {
	var mentions func(term *dsl.Term) string
	mentions = func(term *dsl.Term) string {
		text := term.Text
		for _, arg := range term.Args {
			text += " " + mentions(arg)
		}
		return text
	}
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(r.rule.Condition + " " + mentions(r.rule.Result))
}

func (r *ruleWriter) match(term *dsl.Term, value string) {
	if earlier, ok := r.bound[term.Text]; ok && term.Kind != dsl.Operation {
		r.begin(fmt.Sprintf("if %s == %s", value, earlier))
		return
	}
	name := term.Text
	if term.Kind != dsl.Literal && !r.isUsed(name) {
		name = "_"
	}
	switch term.Kind {
	case dsl.Operation:
		r.matchOperation(term, value)
	case dsl.Variable:
		if r.bound[term.Text] = value; name != "_" {
			r.line(fmt.Sprintf("%s := %s", name, value))
		}
	case dsl.Constant:
		r.bound[term.Text] = value
		r.begin(fmt.Sprintf("if %s, ok := g.integer(%s); ok", name, value))
	case dsl.Literal:
		r.begin(fmt.Sprintf("if g.isInteger(%s, %s)", value, term.Text))
	default:
		r.err = fmt.Errorf("a pattern cannot hold Go code: %s", term.Text)
	}
}

func (r *ruleWriter) matchOperation(term *dsl.Term, value string) {
	if term.Alias != "" {
		if r.bound[term.Alias] = value; r.isUsed(term.Alias) {
			r.line(term.Alias + " := " + value)
		}
	}
	r.temps++
	n := r.temps
	r.begin(fmt.Sprintf("for f%d, u%[1]d := %s, g.nodes[%[2]s].others; f%[1]d != 0; f%[1]d, u%[1]d = g.nextForm(u%[1]d)", n, value))
	r.begin(fmt.Sprintf("if a%d := g.f.Insts[f%[1]d].Args; g.f.Insts[f%[1]d].Op == ssa.%s", n, goName(term.Op)))
	operand := "a%d[%d]"
	if isCommuted(term) {
		r.begin(fmt.Sprintf("for i%d := range 2", n))
		operand = "a%d[%d^i%[1]d]"
	}
	for i, arg := range term.Args {
		r.match(arg, fmt.Sprintf(operand, n, i))
	}
}

// build returns the Go expression that makes a term of type t.
func (r *ruleWriter) build(term *dsl.Term, t string) string {
	if t == "" {
		r.err = fmt.Errorf("nothing gives the type of %s", term.Text)
	}
	switch term.Kind {
	case dsl.Variable, dsl.Built:
		return term.Text
	case dsl.Literal:
		n, _ := strconv.ParseInt(term.Text, 0, 64)
		return fmt.Sprintf("g.constant(%s, %#x)", t, uint64(n))
	case dsl.Constant, dsl.Computed:
		return fmt.Sprintf("g.constant(%s, %s)", t, term.Text)
	}
	_, fixed := dsl.Types(term.Op)
	args := []string{"0", "0", "0"}
	for i, arg := range term.Args {
		switch {
		case term.Op == ssa.Select && i == 0:
			args[i] = r.build(arg, "ssa.I32")
		case fixed != ssa.Void:
			args[i] = r.build(arg, typeName(fixed))
		case term.Op.Is(ssa.Compares):
			args[i] = r.build(arg, commonType(term.Args))
		default:
			args[i] = r.build(arg, t)
		}
	}
	return fmt.Sprintf("g.make(ssa.%s, %s, %s)", goName(term.Op), t, strings.Join(args, ", "))
}

func typeName(t ssa.Type) string { return "ssa." + strings.ToUpper(t.String()) }

// commonType returns the Go expression of the type that some terms share, or "".
func commonType(terms []*dsl.Term) string {
	for _, term := range terms {
		result, _ := dsl.Types(term.Op)
		args := term.Args
		if term.Op == ssa.Select {
			args = args[1:]
		}
		switch {
		case term.Kind == dsl.Variable:
			return "g.typeOf(" + term.Text + ")"
		case result != ssa.Void:
			return typeName(result)
		case commonType(args) != "":
			return commonType(args)
		}
	}
	return ""
}
