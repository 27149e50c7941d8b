package difftest

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"

	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// Engine runs jobs.
type Engine struct {
	Name     string
	Features wasm.Features
	// Run returns one observation for each step. An error is a failure of the engine.
	Run func(*Job) ([]Observation, error)
}

// Job is a module and what to do with one instance of it.
type Job struct {
	Binary   []byte
	Provider []byte // the module to offer as "provider", if it is imported
	Hosts    []Host
	Steps    []Step
}

// Step calls an exported function or, with no arguments, looks at an exported memory.
type Step struct {
	Export    string
	Arguments *generate.Arguments
}

func (s Step) String() string {
	if a := s.Arguments; a != nil {
		return fmt.Sprintf("(invoke %q (i32.const %d) (i32.const %d) (i64.const %d))", s.Export, a.A, a.B, a.C)
	}
	return fmt.Sprintf("memory %q", s.Export)
}

// Observation is the outcome of a step. An engine that cannot tell some traps apart
// lists them all, separated by "|".
type Observation string

// Threw is the observation of an uncaught exception.
const Threw Observation = "exception"

const returned, trapped = "returned ", "trap: "

// Returned is the observation of a call's result.
func Returned(result int64) Observation { return Observation(fmt.Sprint(returned, result)) }

// Trapped is the observation of one of some traps.
func Trapped(kinds ...jit.TrapKind) Observation {
	texts := make([]string, len(kinds))
	for i, kind := range kinds {
		texts[i] = trapped + kind.String()
	}
	return Observation(strings.Join(texts, "|"))
}

// NullTraps are the traps that other engines report as one.
var NullTraps = []jit.TrapKind{
	jit.TrapNullReference, jit.TrapNullFunction, jit.TrapNullStruct, jit.TrapNullArray, jit.TrapNullI31, jit.TrapNullException,
}

// allows reports whether got is one of the outcomes that o lists.
func (o Observation) allows(got Observation) bool {
	return o == got || slices.Contains(strings.Split(string(o), "|"), string(got))
}

// Observe performs the steps on an instance, given how to reach its exports.
func (j *Job) Observe(call func(name string, a generate.Arguments) (Observation, error), memory func(name string) []byte) ([]Observation, error) {
	observations := make([]Observation, len(j.Steps))
	for i, step := range j.Steps {
		var err error
		if step.Arguments == nil {
			contents := memory(step.Export)
			observations[i] = Observation(fmt.Sprintf("%d bytes, CRC %d", len(contents), crc32.ChecksumIEEE(contents)))
		} else if observations[i], err = call(step.Export, *step.Arguments); err != nil {
			return nil, err
		}
	}
	return observations, nil
}

var provider = sync.OnceValues(func() ([]byte, error) {
	binary, _, err := text.Compile("provider.wat", []byte(generate.Provider))
	return binary, err
})

// newJob calls every function with each set of arguments, and looks at the memories
// after each round. It fails if the module is not valid.
func newJob(m *generate.Module) (*Job, error) {
	binary, _, err := text.Compile("generated.wat", m.Text())
	if err != nil {
		return nil, err
	}
	decoded, err := wasm.Decode(binary, wasm.AllFeatures)
	if err != nil {
		return nil, err
	}
	job := &Job{Binary: binary}
	for _, in := range decoded.Imports {
		if in.Module == "host" {
			job.Hosts = append(job.Hosts, Host(in.Name))
		} else if job.Provider, err = provider(); err != nil {
			return nil, err
		}
	}
	for i := range m.Arguments {
		var memories []Step
		for _, export := range decoded.Exports {
			if export.Kind == wasm.ExternFunc {
				job.Steps = append(job.Steps, Step{export.Name, &m.Arguments[i]})
			} else {
				memories = append(memories, Step{Export: export.Name})
			}
		}
		job.Steps = append(job.Steps, memories...)
	}
	return job, nil
}
