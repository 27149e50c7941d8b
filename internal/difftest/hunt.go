package difftest

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wrun-project/wrun/internal/generate"
)

// Hunt compares engines with a reference.
type Hunt struct {
	Reference Engine
	// Subjects has a list for each machine. Its first engine runs every module, and the
	// others take turns.
	Subjects [][]Engine
	// Modules says what to generate. Features that the reference lacks are left out.
	Modules generate.Config
	// Patience bounds the time spent on shrinking one failure.
	Patience time.Duration

	// Calls counts the calls that were compared, and Returns those that returned.
	Calls, Returns int
}

// Check runs one seed's module. Its error shows the module, shrunk, and the seed.
func (h *Hunt) Check(seed uint64) error {
	config := h.Modules
	config.Features &= h.Reference.Features
	m := generate.New(seed, config)
	job, want, err := h.expect(m)
	if err != nil {
		return fmt.Errorf("seed %d: %s: %w", seed, h.Reference.Name, err)
	}
	h.count(job, want)
	var subjects []Engine
	for _, engines := range h.Subjects {
		subjects = append(subjects, engines[0])
		if others := engines[1:]; len(others) > 0 {
			subjects = append(subjects, others[seed%uint64(len(others))])
		}
	}
	for _, subject := range subjects {
		if f := compare(subject, job, want); f != nil {
			f = h.shrink(m, subject, f)
			return fmt.Errorf("seed %d: %s against %s: %w\n%s", seed, subject.Name, h.Reference.Name, f.err, f.script(m))
		}
	}
	return nil
}

func (h *Hunt) expect(m *generate.Module) (*Job, []Observation, error) {
	job, err := newJob(m)
	if err != nil {
		return nil, nil, fmt.Errorf("the module is not valid: %w", err)
	}
	want, err := h.Reference.Run(job)
	return job, want, err
}

func (h *Hunt) count(job *Job, want []Observation) {
	for i, step := range job.Steps {
		if step.Arguments != nil {
			h.Calls++
		}
		if strings.HasPrefix(string(want[i]), returned) {
			h.Returns++
		}
	}
}

var errMismatch = errors.New("mismatch")

// failure is a job on which an engine did not do as the reference did.
type failure struct {
	job  *Job
	want []Observation // up to the step that went wrong, if that is known
	err  error
}

func compare(subject Engine, job *Job, want []Observation) *failure {
	got, err := subject.Run(job)
	if err != nil {
		return &failure{job, want, err}
	}
	for i, step := range job.Steps {
		if !want[i].allows(got[i]) {
			return &failure{job, want[:i+1], fmt.Errorf("%w in %v: got %q, want %q", errMismatch, step, got[i], want[i])}
		}
	}
	return nil
}

// resembles keeps shrinking from wandering off to a failure of another kind.
func (f *failure) resembles(other *failure) bool {
	for _, kind := range []error{errMismatch, errCrash, errHang} {
		if errors.Is(f.err, kind) != errors.Is(other.err, kind) {
			return false
		}
	}
	return true
}

func (h *Hunt) shrink(m *generate.Module, subject Engine, smallest *failure) *failure {
	deadline := time.Now().Add(h.Patience)
	m.Shrink(func() bool {
		if time.Now().After(deadline) {
			return false
		}
		job, want, err := h.expect(m)
		if err != nil {
			return false
		}
		f := compare(subject, job, want)
		if f == nil || !f.resembles(smallest) {
			return false
		}
		smallest = f
		return true
	})
	return smallest
}

// script returns the failure as a .wast script that asserts what the reference did.
func (f *failure) script(m *generate.Module) string {
	var b strings.Builder
	if f.job.Provider != nil {
		b.WriteString(generate.Provider + "\n(register \"provider\")\n")
	}
	b.Write(m.Text())
	for i, want := range f.want {
		step := f.job.Steps[i]
		first, _, _ := strings.Cut(string(want), "|")
		if result, ok := strings.CutPrefix(first, returned); ok {
			fmt.Fprintf(&b, "(assert_return %v (i64.const %s))\n", step, result)
		} else if trap, ok := strings.CutPrefix(first, trapped); ok {
			fmt.Fprintf(&b, "(assert_trap %v %q)\n", step, trap)
		} else if want == Threw {
			fmt.Fprintf(&b, "(assert_exception %v)\n", step)
		} else {
			fmt.Fprintf(&b, ";; %v has %s\n", step, want)
		}
	}
	return b.String()
}
