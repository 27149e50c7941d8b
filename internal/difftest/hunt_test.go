package difftest

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// faulty returns wazero with a fault in i32.sub: sabotage gets each module that has
// one, as text, and returns what to run instead.
func faulty(name string, sabotage func(source []byte) ([]byte, error)) Engine {
	return Engine{name, wazeroFeatures, func(job *Job) ([]Observation, error) {
		m, err := wasm.Decode(job.Binary, wasm.AllFeatures)
		if err != nil {
			return nil, err
		}
		changed := *job
		if source := text.Print(m); bytes.Contains(source, []byte("i32.sub")) {
			if source, err = sabotage(source); err != nil {
				return nil, err
			}
			if changed.Binary, _, err = text.Compile(name, source); err != nil {
				return nil, err
			}
		}
		return wazeroInterpreter.Run(&changed)
	}}
}

var faultyEngines = []Engine{
	faulty("miscompiles", func(source []byte) ([]byte, error) {
		return bytes.ReplaceAll(source, []byte("i32.sub"), []byte("i32.xor")), nil
	}),
	faulty("refuses", func([]byte) ([]byte, error) { return nil, errors.New("no subtraction") }),
	faulty("crashes", func([]byte) ([]byte, error) { panic("lost") }),
	{Name: "hangs", Run: func(*Job) ([]Observation, error) {
		_, err := os.Stdin.Read(make([]byte, 1))
		return nil, err
	}},
}

func TestFailuresAreFoundAndShrunk(t *testing.T) {
	for _, test := range []struct {
		engine, message   string
		timeout, patience time.Duration
	}{
		{"miscompiles", "mismatch in", 0, time.Minute},
		{"refuses", "no subtraction", 0, time.Minute},
		{"crashes", "crashed: panic: lost", 0, 0},
		{"hangs", "hung", 100 * time.Millisecond, 0},
	} {
		t.Run(test.engine, func(t *testing.T) {
			worker := Process{Timeout: test.timeout}
			defer worker.Close()
			hunt := Hunt{
				Reference: wazeroInterpreter, Subjects: [][]Engine{{worker.Engine(test.engine, wazeroFeatures)}},
				Modules: generate.Config{Size: 100}, Patience: test.patience,
			}
			var err error
			for seed := uint64(0); err == nil && seed < 100; seed++ {
				err = hunt.Check(seed)
			}
			if err == nil || !strings.HasPrefix(err.Error(), "seed ") || !strings.Contains(err.Error(), test.message) {
				t.Fatalf("got %v, want the seed and %q", err, test.message)
			}
			_, script, _ := strings.Cut(err.Error(), "\n(module")
			commands, parseErr := text.ParseScript("failure.wast", []byte("(module"+script))
			if parseErr != nil || !slices.ContainsFunc(commands, func(c text.Command) bool { return c.Module != nil }) {
				t.Errorf("the report has no script: %v\n%v", parseErr, err)
			}
			if test.patience > 0 && strings.Count(script, "\n") > 30 {
				t.Errorf("the report is long:\n%v", err)
			}
		})
	}
}

// A module that always traps at once would agree with anything.
func TestMostCallsReturn(t *testing.T) {
	hunt := Hunt{Reference: wazeroInterpreter, Subjects: [][]Engine{{wazeroInterpreter}}, Modules: generate.Config{Features: wasm.AllFeatures, Size: 300}}
	for seed := range uint64(100) {
		if err := hunt.Check(seed); err != nil {
			t.Fatal(err)
		}
	}
	if share := 100 * hunt.Returns / hunt.Calls; share < 80 || share > 99 {
		t.Errorf("%d%% of calls returned, want most but not all", share)
	}
}
