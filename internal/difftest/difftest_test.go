package difftest

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/spectests"
	"github.com/wrun-project/wrun/wasm"
)

var plan = PlanFromFlags()

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // the heap is small, and would be collected for every module
	ServeIfWorker(faultyEngines...)
	os.Exit(m.Run())
}

func TestAgainstWazero(t *testing.T) {
	t.Log(plan.Run(wazeroInterpreter, func(err error) { t.Error(err) }))
}

func TestAgainstItself(t *testing.T) {
	worker := Process{Timeout: plan.Timeout}
	defer worker.Close()
	t.Log(plan.Run(worker.Engine(Plain.Name, wasm.AllFeatures), func(err error) { t.Error(err) }))
}

// fuzz runs wrun in the fuzzer's own process, so that its coverage guides the search.
func fuzz(f *testing.F, reference Engine) {
	f.Add(uint64(1), uint16(300), uint32(wasm.AllFeatures))
	f.Fuzz(func(t *testing.T, seed uint64, size uint16, features uint32) {
		hunt := Hunt{Reference: reference, Subjects: make([][]Engine, 1), Modules: plan.Modules, Patience: plan.Patience / 10}
		hunt.Modules.Size = int(size % 2048)
		hunt.Modules.Features &= wasm.Features(features)
		for _, c := range plan.Configurations {
			hunt.Subjects[0] = append(hunt.Subjects[0], c.Engine())
		}
		if err := hunt.Check(seed); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzWazero(f *testing.F) { fuzz(f, wazeroInterpreter) }
func FuzzItself(f *testing.F) { fuzz(f, Plain.Engine()) }

func TestRegressions(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.wast")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for _, path := range append(paths, "../../backend/testdata/idioms.wast", "../../backend/arm64/testdata/selection.wast", "../../regalloc/testdata/spiller.wast") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, c := range Configurations {
				report, err := spectests.Runner{CompileOptions: []jit.CompileOption{Default.Option, c.Option}}.RunFile(t.Context(), path)
				if err != nil || len(report.Failures) > 0 || report.Skipped > 0 {
					t.Errorf("%s: %v: %v %v", c.Name, report, report.Failures, err)
				}
			}
		})
	}
}
