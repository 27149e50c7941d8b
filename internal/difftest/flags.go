package difftest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/wasm"
)

// Plan says which modules to run in which configurations.
type Plan struct {
	First, Count   uint64
	Modules        generate.Config
	Configurations []Configuration
	Duration       time.Duration // after which to stop early, unless zero
	Patience       time.Duration
	Timeout        time.Duration
	Workers        []string // the commands that run wrun; none, or an empty one, is this program
	MaxFailures    int
}

// PlanFromFlags returns a plan that the command line changes once it is parsed.
func PlanFromFlags() *Plan {
	p := &Plan{Modules: generate.Config{Features: wasm.AllFeatures}, Configurations: Configurations}
	flag.Uint64Var(&p.First, "first", 0, "the first `seed`")
	flag.Uint64Var(&p.Count, "seeds", 250, "how many seeds to run")
	flag.IntVar(&p.Modules.Size, "size", 300, "roughly the most random instructions in a module")
	flag.DurationVar(&p.Duration, "for", 0, "stop after this long")
	flag.DurationVar(&p.Patience, "patience", 20*time.Second, "how long to shrink one failure")
	flag.DurationVar(&p.Timeout, "hang", defaultTimeout, "how long one module may take; lower it to shrink a hang")
	flag.Func("worker", "run wrun in this `command`, such as an emulator and this test built for its machine; may be repeated, with '' for this program", p.addWorker)
	flag.IntVar(&p.MaxFailures, "failures", 1, "stop after this many failures")
	flag.Func("without", "`features` to leave out: "+wasm.AllFeatures.String(), p.leaveOut)
	flag.Func("configs", "wrun's `configurations`: the first runs every seed, and the rest take turns", p.configure)
	flag.Func("corpus", "mutate functions of the .wasm files that match this `pattern`", p.addSamples)
	return p
}

func (p *Plan) addWorker(command string) error {
	p.Workers = append(p.Workers, command)
	return nil
}

func (p *Plan) addSamples(pattern string) error {
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return err
	}
	for _, path := range paths {
		binary, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		m, err := wasm.Decode(binary, wasm.AllFeatures)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		p.Modules.Samples = append(p.Modules.Samples, generate.Samples(m)...)
	}
	if len(p.Modules.Samples) == 0 {
		return fmt.Errorf("no file that matches %s has a function to mutate", pattern)
	}
	return nil
}

func (p *Plan) leaveOut(names string) error {
	for name := range strings.SplitSeq(names, ",") {
		feature, ok := wasm.FeatureByName(name)
		if !ok {
			return fmt.Errorf("no feature is named %q", name)
		}
		p.Modules.Features &^= feature
	}
	return nil
}

func (p *Plan) configure(names string) error {
	var known []string
	for _, c := range Configurations {
		known = append(known, c.Name)
	}
	p.Configurations = nil
	for name := range strings.SplitSeq(names, ",") {
		i := slices.Index(known, name)
		if i < 0 {
			return fmt.Errorf("no configuration is named %q: want one of %s", name, strings.Join(known, ", "))
		}
		p.Configurations = append(p.Configurations, Configurations[i])
	}
	return nil
}

func (p *Plan) engines(worker *Process) (engines []Engine) {
	for _, c := range p.Configurations {
		engine := worker.Engine(c.Name, wasm.AllFeatures)
		if len(worker.Command) > 0 {
			engine.Name += fmt.Sprint(" in ", worker.Command)
		}
		engines = append(engines, engine)
	}
	return engines
}

// Run compares wrun, in processes of its own, with a reference. It reports each
// failure as it is found, and returns a summary.
func (p *Plan) Run(reference Engine, report func(error)) string {
	hunt, commands := Hunt{Reference: reference, Modules: p.Modules, Patience: p.Patience}, p.Workers
	if len(commands) == 0 {
		commands = []string{""}
	}
	for _, command := range commands {
		worker := &Process{Command: strings.Fields(command), Timeout: p.Timeout}
		defer worker.Close()
		hunt.Subjects = append(hunt.Subjects, p.engines(worker))
	}
	start := time.Now()
	seed, failures := p.First, 0
	for ; seed-p.First < p.Count && failures < p.MaxFailures && (p.Duration == 0 || time.Since(start) < p.Duration); seed++ {
		if err := hunt.Check(seed); err != nil {
			report(err)
			failures++
		}
	}
	return fmt.Sprintf("%d modules from seed %d against %s in %v: %d failed; %d of %d calls returned",
		seed-p.First, p.First, reference.Name, time.Since(start).Round(time.Millisecond), failures, hunt.Returns, hunt.Calls)
}
