package text

import "github.com/wrun-project/wrun/wasm"

// maxIndentation keeps the text of deeply nested code linear in its size.
const maxIndentation = 24

func (p *printer) function(index uint32) {
	p.field("(%s", p.description(wasm.ExternFunc, index))
	body := p.m.Body(index)
	if locals := body.Locals(nil); len(locals) > 0 {
		p.field("%s", formatTypes(indentation+"(local", locals))
	}
	var in wasm.Instr
	for depth := 1; body.Next(&in); {
		if endsClause(in.Op) {
			depth--
		}
		if depth == 0 {
			break
		}
		p.out = append(p.out, p.margin...)
		for range min(depth, maxIndentation) {
			p.out = append(p.out, indentation...)
		}
		if likely, ok := p.m.Funcs[index].Hint(in.Pos); ok {
			p.out = append(p.out, formatHint(likely)...)
		}
		p.out = append(append(p.out, p.instruction(&in)...), '\n')
		if opensBlock(in.Op) || endsClause(in.Op) && !endsBlock(in.Op) {
			depth++
		}
	}
	p.field(")")
}

func formatHint(likely bool) string {
	if likely {
		return "(@" + branchHintSection + ` "\01") `
	}
	return "(@" + branchHintSection + ` "\00") `
}

func (p *printer) instruction(in *wasm.Instr) string {
	if in.Op.Info().Imm == wasm.ImmFunc {
		return in.Op.String() + " " + p.reference(wasm.ExternFunc, in.Index)
	}
	return in.String()
}

// constant returns a constant expression's instructions, each after a space.
func (p *printer) constant(expr wasm.ConstExpr) (out []byte) {
	var in wasm.Instr
	for r := wasm.NewReader(expr); r.Next(&in) && in.Op != wasm.End; {
		out = append(out, " ("+p.instruction(&in)+")"...)
	}
	return out
}
