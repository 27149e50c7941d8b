package generate

import "strings"

// Idioms are shapes that rewrite rules and instruction selection look for, and near
// misses of them. Throughout one idiom <a> and <b> are leaves, <k> is a constant and
// <s> is a shift count.
var integerIdioms = []string{
	"(<t>.[add|sub|mul|and|or|xor] (<t>.[add|sub|mul|and|or|xor] {<t>} {const:<t>}) {const:<t>})",
	"(<t>.[add|sub|and|or|xor] (<t>.[add|sub|and|or|xor] <a> <b>) [<a>|<b>])",
	"(<t>.[add|sub|and|or|xor] [<a>|<b>|<k>] (<t>.[add|sub|mul|and|or|xor] [<a>|<k>] [<b>|<k>]))",
	"(<t>.[add|sub|and|or|xor] (<t>.[add|mul|and|or|xor|shl] <a> <k>) (<t>.[add|mul|and|or|xor|shl] [<a>|<b>] [<k>|{const:<t>}]))",
	"(<t>.[sub|xor|and|or|add|mul] <a> <a>)",
	"(<t>.[shl|shr_s|shr_u|rotl|rotr] (<t>.[shl|shr_s|shr_u|rotl|rotr] {<t>} <s>) [<s>|{count:<t>}])",
	"(<t>.[or|xor|add] (<t>.shl <a> <s>) (<t>.shr_[u|u|s] [<a>|<a>|<b>] (<t>.sub (<t>.const [0|32|64]) <s>)))",
	"(<t>.and (<t>.[shl|shr_u|shr_s] {<t>} <s>) (<t>.const [1|255|65535|0xffffffff|-256]))",
	"(<t>.[shl|shr_u|shr_s] (<t>.[and|or|add] {<t>} <k>) <s>)",
	"(<t>.[add|sub] (<t>.add {<t>} (<t>.shl {<t>} (<t>.const [1|2|3|4]))) <k>)",
	"(<t>.mul {<t>} (<t>.const [0|1|-1|2|3|5|9|16|-8]))",
	"(<t>.[and|xor|or] <a> (<t>.[sub|add] [<a> (<t>.const 1)|(<t>.const 0) <a>]))",
	"(<t>.[and|or|xor|add] [(<t>.xor {<t>} (<t>.const -1))|(<t>.sub (<t>.const 0) {<t>})] [(<t>.xor {<t>} (<t>.const -1))|{<t>}])",
	"(<t>.[and|or|xor] {<t>} (<t>.[shl|rotl] (<t>.const [1|-2|-1]) {<t>}))",
	"(select [<a>|<b>|<k>|(<t>.sub (<t>.const 0) <a>)] [<a>|<b>|<k>] (<t>." + integerRelation + " <a> [<b>|<k>|(<t>.const 0)]))",
	"(select (<t>.const [0|1|-1]) (<t>.const [0|1|-1]) {cond})",
	"(if (result <t>) (<t>.[gt_s|gt_u|ne] <a> (<t>.const 0)) (then (<t>.[div_u|rem_u|rem_s] <b> <a>)) (else <b>))",
	"(if (result <t>) (<t>." + integerRelation + " <a> <k>) (then (<t>.[and|shr_u|shr_s|add] <a> [<k>|<s>])) (else (<t>.[div_s|rem_s|div_u|rem_u] <a> (<t>.const [2|7|8|256]))))",
	"(<t>.rem_s {<t>} (<t>.or (<t>.shr_s {<t>} (<t>.const 63)) (<t>.const 1)))",
}

var floatIdioms = []string{
	"(<t>.[add|sub|mul|div|min|max] {<t>} (<t>.const [0|-0|1|-1|2|0.5|3|inf]))",
	"(<t>.[add|sub|mul|div|min|max] <a> [<a>|(<t>.neg <a>)|(<t>.neg <b>)])",
	"(<t>.[neg|abs|floor|sqrt] (<t>.[neg|abs|ceil|nearest] {<t>}))",
	"(<t>.[add|sub] (<t>.mul {<t>} {<t>}) {<t>})",
	"(select [<a> <b>|<b> <a>] (<t>." + floatRelation + " <a> <b>))",
	"(if (result <t>) (<t>.eq <a> (<t>.const 0)) (then (<t>.div (<t>.const 1) <a>)) (else <b>))",
}

var exactIdioms = []string{
	"(<t>.[neg|abs] {<t>!})",
	"(<t>.copysign {<t>!} {<t>!})",
	"(<t>.[add|sub|mul] (<t>.convert_i32_[s|u] {i32}) (<t>.convert_i64_[s|u] {i64}))",
}

var idioms = map[valueType][]string{
	i32: append([]string{
		"{cond}",
		"(i32.[add|sub|and|xor] {i32} {cond})",
		"(i32.[eq|ne|lt_u|gt_s] {cond} (i32.const [0|1|2|-1]))",
		"(i32." + integerRelation + " (i32.[add|sub|and|xor] <a> [<b>|<k>]) [<a>|<k>|(i32.const 0)])",
		"(i32.eqz (i32.[sub|xor|and|or] <a> [<b>|<k>]))",
		"(i32.wrap_i64 (i64.[add|mul|and|shl|shr_u|shr_s] (i64.extend_i32_[s|u] {i32}) [{i64}|{count:i64}]))",
		"(i64." + integerRelation + " (i64.extend_i32_[s|u] <a>) [(i64.extend_i32_[s|u] <b>)|{const:i64}])",
		"(i32.eqz (f[32.[lt|ge|ne] {f32} {f32}|64.[gt|le|eq] {f64} {f64}]))",
	}, integerIdioms...),
	i64: append([]string{
		"(i64.extend_i32_[s|u] (i32.wrap_i64 {i64}))",
		"(i64.[add|sub|mul|and|or] (i64.extend_i32_[s|u] {i32}) [(i64.extend_i32_[s|u] {i32})|<k>])",
		"(i64.extend_i32_[s|u] [{cond}|(i32.[add|shr_u|and] {i32} {const:i32})])",
		"(i64.add {i64} (i64.extend_i32_u (i64.lt_u (i64.add <a> <b>) [<a>|<b>])))",
		"(i64.shr_[u|s] (i64.mul (i64.and <a> (i64.const 0xffffffff)) (i64.shr_u <b> (i64.const 32))) (i64.const 32))",
	}, integerIdioms...),
	f32:      append([]string{"(f32.demote_f64 (f64.[add|mul] (f64.promote_f32 <a>) (f64.promote_f32 <b>)))"}, floatIdioms...),
	f64:      append([]string{"(f64.promote_f32 (f32.demote_f64 {f64}))"}, floatIdioms...),
	exactF32: exactIdioms,
	exactF64: exactIdioms,
	v128: {
		"([v128.xor|v128.andnot|i32x4.sub|i8x16.eq|i64x2.gt_s|i16x8.min_u] <a> <a>)",
		"(v128.bitselect <a> <b> ([i8x16|i16x8|i32x4|i64x2].[lt_s|eq|ge_s] <a> <b>))",
		"(v128.[and|or|xor] (v128.not {v128}) [{v128}|(v128.const i64x2 [0 0|-1 -1])])",
		"(i8x16.swizzle {v128} <k>)",
	},
}

func (g *generator) idiom(t valueType) *node {
	if len(idioms[t]) == 0 {
		return nil
	}
	template := g.choose(pick(g, idioms[t]))
	for _, shared := range [...][2]string{{"<a>", "leaf:"}, {"<b>", "leaf:"}, {"<k>", "const:"}} {
		if strings.Contains(template, shared[0]) {
			template = strings.ReplaceAll(template, shared[0], g.fill(shared[1]+string(t)).text)
		}
	}
	count := g.choose("(<t>.const [1|3|8|16|24|31|32|56|63])")
	if strings.Contains(template, "<s>") && g.oneIn(4) {
		count = g.leaf(t).text
	}
	return g.typed(t, strings.ReplaceAll(template, "<s>", count))
}

// loadingIdioms give an i32 from a load that a machine instruction could perform.
var loadingIdioms = []string{
	"(<t>.eqz (<t>.and # (<t>.const [1|4|255|-8])))",
	"(<t>." + integerRelation + " [# {leaf:<t>}|{leaf:<t>} #|(<t>.and # {leaf:<t>}) (<t>.const 0)])",
	"(i32.wrap_i64 (i64.[add|sub] {leaf:i64} (i64.extend_i32_u (<t>.[lt_u|gt_u] {leaf:<t>} #))))",
}

// sharedValue gives such an idiom a user that may look through it, and one that may not.
// Only one of them may perform the load.
func (g *generator) sharedValue(t valueType) *node {
	if t != i32 {
		return nil
	}
	loaded := pick(g, []valueType{i32, i64})
	load := g.load(loaded)
	if load == nil {
		return nil
	}
	name := g.declareLocal(g.name("$x"), i32)
	return g.build(i32, strings.ReplaceAll(
		"(block (result i32) (local.set <v> #) [(drop (br_if 0 (local.get <v>) (local.get <v>))) {leaf:i32}|(select (local.get <v>) {leaf:i32} (local.get <v>))])",
		"<v>", name), g.build(i32, forType(loaded, pick(g, loadingIdioms)), load))
}
