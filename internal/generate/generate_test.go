package generate

import (
	"bytes"
	"slices"
	"testing"

	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func decode(source []byte, features wasm.Features) (*wasm.Module, error) {
	binary, _, err := text.Compile("generated.wat", source)
	if err != nil {
		return nil, err
	}
	return wasm.Decode(binary, features)
}

func TestModulesAreValidWithinTheirFeatures(t *testing.T) {
	for seed := range uint64(400) {
		features := wasm.AllFeatures
		if seed%2 == 0 {
			features &= wasm.Features(seed * 0x9e3779b97f4a7c15 >> 40)
		}
		m := New(seed, Config{Features: features, Size: 300})
		if _, err := decode(m.Text(), features); err != nil {
			t.Fatalf("seed %d, features %v: %v\n%s", seed, features, err, m.Text())
		}
	}
}

func TestSeedDeterminesModule(t *testing.T) {
	config := Config{Features: wasm.AllFeatures, Size: 300}
	for seed := range uint64(20) {
		first, again, other := New(seed, config), New(seed, config), New(seed+1, config)
		if !bytes.Equal(first.Text(), again.Text()) || first.Arguments != again.Arguments {
			t.Errorf("seed %d gave two modules", seed)
		}
		if bytes.Equal(first.Text(), other.Text()) {
			t.Errorf("seeds %d and %d gave one module", seed, seed+1)
		}
	}
}

func TestEveryInstructionAndFeatureOccurs(t *testing.T) {
	var used wasm.Features
	seen := map[string]bool{}
	for seed := range uint64(700) {
		source := New(seed, Config{Features: wasm.AllFeatures, Size: 600}).Text()
		m, err := decode(source, wasm.AllFeatures)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		used |= m.Used
		for word := range bytes.FieldsFuncSeq(source, func(r rune) bool { return r <= ' ' || r == '(' || r == ')' }) {
			if !seen[string(word)] {
				seen[string(word)] = true
			}
		}
	}
	if used != wasm.AllFeatures {
		t.Errorf("no module uses %v", wasm.AllFeatures&^used)
	}
	absent := []wasm.Opcode{wasm.Nop, wasm.End}
	for op := wasm.InvalidOpcode + 1; op < wasm.NumOpcodes; op++ {
		if !seen[op.String()] && !slices.Contains(absent, op) {
			t.Errorf("no module has %v", op)
		}
	}
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	culprit := []byte("i64.rotr")
	shrunk := 0
	for seed := uint64(0); shrunk < 5; seed++ {
		m := New(seed, Config{Features: wasm.AllFeatures, Size: 300})
		fails := func() bool {
			_, err := decode(m.Text(), wasm.AllFeatures)
			return err == nil && bytes.Contains(m.Text(), culprit)
		}
		if !fails() {
			continue
		}
		before := len(m.Text())
		m.Shrink(fails)
		if !fails() || len(m.Text()) > before/5 {
			t.Errorf("seed %d shrank from %d bytes to\n%s", seed, before, m.Text())
		}
		shrunk++
	}
}

func TestSamplesAreTransplanted(t *testing.T) {
	var samples []Sample
	for seed := range uint64(20) {
		m, err := decode(New(seed, Config{Features: basicFeatures | wasm.FeatureSIMD, Size: 60}).Text(), wasm.AllFeatures)
		if err != nil {
			t.Fatal(err)
		}
		samples = append(samples, Samples(m)...)
	}
	for seed := range uint64(100) {
		source := New(seed, Config{wasm.AllFeatures, 60, samples}).Text()
		if _, err := decode(source, wasm.AllFeatures); err != nil || !bytes.Contains(source, []byte(" block")) {
			t.Fatalf("seed %d has no valid sample: %v\n%s", seed, err, source)
		}
	}
}
