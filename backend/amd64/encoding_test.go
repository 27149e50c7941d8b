package amd64

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/disassemble"
	"github.com/wrun-project/wrun/mir"
)

// sample is code, with the text that a disassembler should give for each instruction.
type sample struct {
	encoder
	want []string
}

func newSample(avx bool) *sample {
	return &sample{encoder: encoder{Assembler: new(backend.Assembler), avx: avx}}
}

func (s *sample) expect(texts ...string) { s.want = append(s.want, texts...) }

// TestEncodings writes every instruction with every register in each field, and with
// addresses of every shape. GNU objdump and package disassemble must both read it back.
func TestEncodings(t *testing.T) {
	for _, avx := range []bool{false, true} {
		s := newSample(avx)
		for _, in := range instructions() {
			if avx == (in.enc&vex != 0) || in.enc&(sse|vex) == sse {
				s.addInstruction(in)
			}
		}
		s.check(t)
	}
}

func TestAddresses(t *testing.T) {
	s := newSample(true)
	for base := range mir.Reg(17) {
		for index := range mir.Reg(16) {
			for i, disp := range []int32{0, 1, -16, 127, 128, -128, -129, 2032, 2048, -2048, -2064, 0x12345678} {
				p := indexed(base, index, uint8(i%4), disp)
				if index == rsp {
					p.index, p.scale = mir.NoReg, 0
				} else if base == 16 {
					p.base = mir.NoReg
				}
				if p.base != 16 {
					s.add(instruction{"mov", movLoad, "r32 m32"}, rax, 0, p)
					s.add(instruction{"pand", pand, "rx vx mx"}, 1, 2, p)
					s.add(instruction{"vpmullq", vpmullq, "rx vx mx"}, 1, 2, p)
				}
			}
		}
	}
	s.check(t)
}

// TestSequences covers the code that no encoding describes, and the forms that choose one.
func TestSequences(t *testing.T) {
	s := newSample(true)
	for r := range mir.Reg(16) {
		narrow, whole := registerText("32", r), registerText("64", r)
		for _, n := range []uint64{0, 0x7654321, 1<<64 - 2, 0x123456789a} {
			s.setInteger(r, n)
		}
		s.expect("xor "+narrow+","+narrow, "mov "+narrow+",0x7654321", "mov "+whole+",-2", "mov "+whole+",0x123456789a")
	}
	for cond, name := range conditionNames {
		for _, distance := range []int32{2, 129, -126, 130, -127} {
			s.expect(fmt.Sprintf("j%s %d", name, len(s.Code)+int(distance)))
			s.Code = s.AppendJump(s.Code, uint8(cond), s.JumpSize(uint8(cond), distance), distance)
			s.expect(fmt.Sprintf("jmp %d", len(s.Code)+int(distance)))
			s.Code = s.AppendJump(s.Code, backend.Always, s.JumpSize(backend.Always, distance), distance)
		}
	}
	for n := 1; n < len(nops); n++ {
		s.Code = s.AppendPadding(s.Code, n)
		s.expect("nop")
	}
	vectors := func(numbers ...mir.Reg) (ops []mir.Operand) {
		for _, n := range numbers {
			ops = append(ops, backend.Pinned(xmm0+n))
		}
		return ops
	}
	s.Func = &mir.Func{Operands: slices.Concat(vectors(1, 1, 2, 3), vectors(2, 1, 2, 3), vectors(0, 9, 2, 3))}
	for first := uint32(0); first < 12; first += 4 {
		s.Encode(&mir.Inst{Op: formTernary, Encoding: uint32(fmadd), First: first, Count: 4})
		s.Encode(&mir.Inst{Op: formTernary, Encoding: uint32(vpternlogd), First: first, Count: 4, Imm: truthX &^ truthY})
	}
	s.expect("vfmadd231ps xmm1,xmm2,xmm3", "vpternlogd xmm1,xmm2,xmm3,0x30", "vfmadd132ps xmm2,xmm1,xmm3", "vpternlogd xmm2,xmm1,xmm3,0x0c")
	s.expect("vmovaps xmm0,xmm9", "vfmadd231ps xmm0,xmm2,xmm3", "vmovaps xmm0,xmm9", "vpternlogd xmm0,xmm2,xmm3,0x30")
	s.Encode(&mir.Inst{Op: formBlend, Encoding: uint32(vpblendvb), First: 8, Count: 4})
	s.Encode(&mir.Inst{Op: formFence})
	s.expect("vpblendvb xmm0,xmm2,xmm3,xmm9", "mfence")
	s.Func.Operands = []mir.Operand{backend.Pinned(r9), backend.Pinned(rbx)}
	s.Encode(&mir.Inst{Op: formByteSwap, Encoding: uint32(map0F), Count: 2})
	s.Encode(&mir.Inst{Op: formByteSwap, Encoding: uint32(map0F | wide), Count: 2})
	s.expect("mov r9,rbx", "bswap r9d", "mov r9,rbx", "bswap r9")
	s.check(t)
}

func TestEveryVectorRowIsListed(t *testing.T) {
	listed := map[encoding]bool{0: true}
	for _, in := range instructions() {
		listed[in.enc&^commutative] = true
	}
	for op, row := range vectorOps {
		if !listed[row.enc&^commutative] {
			t.Errorf("opcode %d uses %#x, which instructions() lacks", op, row.enc)
		}
	}
}

func (s *sample) addInstruction(in instruction) {
	if !strings.Contains(in.operands, "*") {
		for r := range mir.Reg(16) {
			s.add(in, (r+3)%16, (r+9)%16, direct(r))
		}
	}
	if !strings.Contains(in.operands, "/0") {
		s.add(in, rsi, 1, at(rsp, 16))
		s.add(in, r9, 10, at(r13, -0x1234))
		s.add(in, rax, 0, indexed(r15, r12, 2, 8))
		s.add(in, rdx, 3, labelled(1))
	}
}

// labelAddress is where every label is taken to be.
const labelAddress = 0x40

func (s *sample) add(in instruction, reg, third mir.Reg, rm place) {
	if !strings.Contains(in.operands, "r") {
		reg = in.enc.extension()
	}
	usesVEX := in.enc&vex != 0 || in.enc&sse != 0 && s.avx
	if !strings.Contains(in.operands, "v") {
		third = 0
	}
	immBytes, imm := [...]int{0, 1, 2, 4}[in.enc&immMask/imm8], int64(0x70)
	if immBytes > 1 && rm.reg != rax {
		imm = 0x12345678 & (1<<(8*immBytes) - 1)
	}
	if s.write(in.enc, reg, third, rm, imm); rm.label != 0 {
		field := len(s.Code) - immBytes - 4
		s.Patch(s.Code[field:], int32(labelAddress-field))
	}
	var operands []string
	for _, operand := range strings.Fields(in.operands) {
		switch field, class := operand[0], operand[1:]; {
		case field == 'r':
			operands = append(operands, registerText(class, reg))
		case field == 'v' && usesVEX:
			operands = append(operands, registerText(class, third))
		case field == 'm':
			operands = append(operands, placeText(class, rm))
		case field == 'i':
			operands = append(operands, fmt.Sprint(imm))
		case field == '=':
			operands = append(operands, class)
		}
	}
	if in.enc&vex == 0 && usesVEX {
		in.mnemonic = "v" + in.mnemonic
	}
	s.expect(in.mnemonic + " " + strings.Join(operands, ","))
}

func registerText(class string, r mir.Reg) string {
	if class == "x" {
		return fmt.Sprint("xmm", r)
	}
	if r >= r8 {
		return fmt.Sprint("r", r) + map[string]string{"8": "b", "16": "w", "32": "d"}[class]
	}
	name := strings.Fields("ax cx dx bx sp bp si di")[r]
	return map[string]string{"8": strings.TrimSuffix(name, "x") + "l", "16": name, "32": "e" + name, "64": "r" + name}[class]
}

func placeText(class string, p place) string {
	class, size, differs := strings.Cut(strings.TrimSuffix(class, "*"), "/")
	if p.reg != mir.NoReg {
		return registerText(class, p.reg)
	}
	if !differs {
		size = class
	}
	text := map[string]string{"8": "byte", "16": "word", "32": "dword", "64": "qword", "x": "xmmword"}[size] + "["
	if p.label != 0 {
		return fmt.Sprint(text, labelAddress, "]")
	}
	if (p.base == rbp || p.base == 13) && p.index != mir.NoReg && p.scale == 0 && p.disp == 0 {
		p.base, p.index = p.index, p.base // the same address, encoded without a displacement
	}
	if p.base != mir.NoReg {
		text += registerText("64", p.base)
	}
	if p.index != mir.NoReg {
		text += fmt.Sprintf("+%s*%d", registerText("64", p.index), 1<<p.scale)
	}
	return fmt.Sprintf("%s%+d]", text, p.disp)
}

var (
	numbers  = regexp.MustCompile(`0x[0-9a-f]+`)
	relative = regexp.MustCompile(`\[rip\+\w+\](.*?) +# (\w+)`)
	padding  = regexp.MustCompile(`.*nop.*|^xchg +ax,ax`)
	spelling = strings.NewReplacer(" ptr ", "", " ", "", "[+", "[", "*1+0]", "]", "+0]", "]", "*1", "", "movabs", "mov")
)

// canonical removes the differences between spellings of one instruction.
func canonical(text string) string {
	text = relative.ReplaceAllString(padding.ReplaceAllString(strings.ToLower(text), "nop"), "[$2]$1")
	return spelling.Replace(numbers.ReplaceAllStringFunc(text, func(hex string) string {
		n, _ := strconv.ParseUint(hex, 0, 64)
		return fmt.Sprint(int64(n))
	}))
}

func (s *sample) check(t *testing.T) {
	var own []string
	for pc := 0; pc < len(s.Code); {
		in := disassemble.AMD64(s.Code, pc, strconv.Itoa)
		own, pc = append(own, in.String()), pc+in.Size
	}
	s.match(t, "package disassemble", own)
	s.match(t, "objdump", objdump(t, s.Code))
}

func (s *sample) match(t *testing.T, reader string, got []string) {
	reported := map[string]bool{}
	for i, want := range s.want[:min(len(got), len(s.want))] {
		if mnemonic, _, _ := strings.Cut(want, " "); canonical(got[i]) != canonical(want) && !reported[mnemonic] && len(reported) < 20 {
			t.Errorf("%s reads %q for %q", reader, got[i], want)
			reported[mnemonic] = true
		}
	}
	if len(got) != len(s.want) {
		t.Errorf("%s reads %d instructions for %d", reader, len(got), len(s.want))
	}
}

func objdump(t *testing.T, code []byte) (texts []string) {
	// Debian's binutils-x86-64-linux-gnu has this name on every host.
	program, err := exec.LookPath("x86_64-linux-gnu-objdump")
	if err != nil {
		program = "objdump"
	}
	if formats, err := exec.Command(program, "-i").Output(); err != nil || !strings.Contains(string(formats), "x86-64") {
		report := t.Skipf
		if os.Getenv("CI") != "" {
			report = t.Fatalf
		}
		report("there is no GNU objdump for x86-64: install binutils, or binutils-x86-64-linux-gnu on another architecture")
	}
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(program, "-D", "-z", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		if _, text, ok := strings.Cut(line, ":\t"); ok {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}
