package arm64_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// disassemble returns what GNU objdump makes of each instruction.
func disassemble(t *testing.T, code []byte) (lines []string) {
	objdump, err := exec.LookPath("aarch64-linux-gnu-objdump")
	if err != nil {
		report := t.Skipf
		if os.Getenv("CI") != "" {
			report = t.Fatalf
		}
		report("%v: it is in Debian's binutils-aarch64-linux-gnu", err)
	}
	path := filepath.Join(t.TempDir(), "code")
	testkit.Must(0, os.WriteFile(path, code, 0o600))
	out := testkit.Must(exec.Command(objdump, "-Dz", "-b", "binary", "-m", "aarch64", "--no-show-raw-insn", path).Output())
	for line := range strings.Lines(string(out)) {
		if _, instruction, ok := strings.Cut(line, ":\t"); ok {
			instruction, _, _ = strings.Cut(instruction, "//")
			lines = append(lines, strings.Join(strings.Fields(instruction), " "))
		}
	}
	return lines
}

var (
	register = regexp.MustCompile(`\b([xwvqdshb])(\d+)\b`)
	address  = regexp.MustCompile(` 0x[0-9a-f]+$`)
	copying  = regexp.MustCompile(`^(nop|ret|mov x\d+, x\d+|fmov d\d+, d\d+|mov v\d+\.16b, v\d+\.16b)$`)
)

// outline leaves out what depends on register allocation: copies, addresses and the numbers
// of registers, apart from the pinned ones.
func outline(lines []string) string {
	var kept []string
	for _, line := range lines {
		if !copying.MatchString(line) {
			kept = append(kept, register.ReplaceAllStringFunc(address.ReplaceAllString(line, " label"), func(r string) string {
				if r == "x25" || r == "x26" || r == "x30" {
					return r
				}
				return r[:1]
			}))
		}
	}
	return strings.Join(kept, "; ")
}

// outlines compiles a module, and returns a line for each exported function.
func outlines(t *testing.T, binary []byte, options compiler.Options) (lines []string) {
	m := testkit.Must(wasm.Decode(binary, wasm.AllFeatures))
	var code []byte
	options.Target, options.Verify = "arm64", true
	options.ObserveCode = func(_ *ssa.Func, function *abi.Code, listing *backend.Listing) {
		for _, mark := range listing.Marks {
			if mark.Kind == backend.MarkEnd {
				code = append(append(code, function.Bytes[:mark.PC]...), 0, 0, 0, 0)
			}
		}
	}
	c := testkit.Must(compiler.New(m, abi.NewLayout(m), options))
	var names []string
	for _, export := range m.Exports {
		if !strings.HasPrefix(export.Name, "sweep") {
			testkit.Must(c.Function(export.Index))
			names = append(names, export.Name)
		}
	}
	for i, function := range strings.SplitN(outline(disassemble(t, code)), "udf #0", len(names)+1)[:len(names)] {
		lines = append(lines, fmt.Sprintf("%s: %s\n", names[i], strings.Trim(function, "; ")))
	}
	return lines
}

func expect(t *testing.T, path string, lines []string) {
	got := strings.Join(lines, "")
	if strings.Contains(got, ".inst") {
		t.Error("objdump found an undefined instruction")
	}
	testkit.Golden(t, path, got)
}

// everyInstruction returns a module with a function for each instruction that needs only
// numbers and a memory.
func everyInstruction() []byte {
	source := "(module (memory 1 1 shared)"
	for op := range wasm.NumOpcodes {
		info := op.Info()
		immediate, ok := map[wasm.ImmKind]string{wasm.ImmNone: "", wasm.ImmMemArg: "", wasm.ImmZero: "", wasm.ImmLane: "1", wasm.ImmMemArgLane: "1"}[info.Imm]
		signature := fmt.Sprint("(param ", info.Params, ") (result ", info.Results, ")")
		if !ok || !info.Simple || strings.Contains(signature, "ref") {
			continue
		}
		source += fmt.Sprintf("\n(func (export %q) %s", op, strings.NewReplacer("[", "", "]", "").Replace(signature))
		for i := range info.Params {
			source += fmt.Sprint(" local.get ", i)
		}
		source += fmt.Sprintf(" %s %s)", op, immediate)
	}
	binary, _, err := text.Compile("instructions.wat", []byte(source+")"))
	return testkit.Must(binary, err)
}

// trapFrame is the frame and the call that a trap adds to an instruction.
var trapFrame = regexp.MustCompile(`stp xzr, x30, [^;]*; | ldp x, x30, .*`)

func TestEveryInstruction(t *testing.T) {
	binary := everyInstruction()
	lines, baseline := outlines(t, binary, compiler.Options{}), outlines(t, binary, compiler.Options{BaselineCPU: true})
	for i, line := range baseline {
		if line != lines[i] {
			lines = append(lines, "baseline "+line)
		}
	}
	for i := range lines {
		lines[i] = strings.Replace(trapFrame.ReplaceAllString(lines[i], ""), ";\n", "\n", 1)
	}
	expect(t, "testdata/instructions.txt", lines)
}

// The script's assertions run in package difftest, in every configuration.
func TestSelection(t *testing.T) {
	const script = "testdata/selection.wast"
	binary, _, err := testkit.Must(text.ParseScript(script, testkit.Must(os.ReadFile(script))))[0].Module.Compile()
	expect(t, "testdata/selection.txt", outlines(t, testkit.Must(binary, err), compiler.Options{}))
}

func TestCalls(t *testing.T) {
	const source = "testdata/calls.wat"
	binary, _, err := text.Compile(source, testkit.Must(os.ReadFile(source)))
	expect(t, "testdata/calls.txt", outlines(t, testkit.Must(binary, err), compiler.Options{Disable: []string{"inline"}}))
}
