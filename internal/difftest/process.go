package difftest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/wrun-project/wrun/wasm"
)

// A worker reads requests and writes responses, as one JSON object on each line.
type request struct {
	Engine string
	Job    *Job
}

type response struct {
	Observations []Observation
	Error        string
}

// The ways in which a worker fails to respond.
var (
	errCrash = errors.New("the process crashed")
	errHang  = errors.New("the process hung")
)

const (
	workerVariable = "WRUN_DIFFTEST_WORKER"
	defaultTimeout = 5 * time.Second
)

// Process runs jobs in a worker process, which it starts afresh after a crash or a hang.
type Process struct {
	// Command starts the worker. If it is empty the worker is this program, which
	// must call [ServeIfWorker].
	Command []string
	// Timeout bounds one job. The default is five seconds.
	Timeout time.Duration

	worker    *exec.Cmd
	requests  *json.Encoder
	responses *json.Decoder
	stderr    bytes.Buffer
}

// Engine returns the worker's engine of that name.
func (p *Process) Engine(name string, features wasm.Features) Engine {
	return Engine{name, features, func(job *Job) ([]Observation, error) { return p.run(request{name, job}) }}
}

func (p *Process) start() error {
	command := p.Command
	if len(command) == 0 {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		command = []string{self}
	}
	worker := exec.Command(command[0], command[1:]...)
	worker.Env = append(os.Environ(), workerVariable+"=1")
	p.stderr.Reset()
	worker.Stderr = &p.stderr
	in, inErr := worker.StdinPipe()
	out, outErr := worker.StdoutPipe()
	if err := errors.Join(inErr, outErr, worker.Start()); err != nil {
		return err
	}
	p.worker, p.requests, p.responses = worker, json.NewEncoder(in), json.NewDecoder(out)
	return nil
}

func (p *Process) run(r request) ([]Observation, error) {
	if p.worker == nil {
		if err := p.start(); err != nil {
			return nil, err
		}
	}
	// A worker that hangs is asked for its stacks, and has a second to give them.
	worker, timeout := p.worker.Process, cmp.Or(p.Timeout, defaultTimeout)
	watchdog := time.AfterFunc(timeout, func() {
		worker.Signal(syscall.SIGQUIT)
		time.AfterFunc(time.Second, func() { worker.Kill() })
	})
	var answer response
	err := p.requests.Encode(r)
	if err == nil {
		err = p.responses.Decode(&answer)
	}
	switch {
	case !watchdog.Stop():
		p.Close()
		return nil, fmt.Errorf("%w: %.3000s", errHang, p.stderr.String())
	case err != nil:
		p.Close()
		return nil, fmt.Errorf("%w: %.3000s", errCrash, p.stderr.String())
	case answer.Error != "":
		return nil, errors.New(answer.Error)
	}
	return answer.Observations, nil
}

// Close ends the worker, if there is one.
func (p *Process) Close() {
	if p.worker != nil {
		p.worker.Process.Kill()
		p.worker.Wait()
		p.worker = nil
	}
}

// ServeIfWorker does nothing unless a [Process] started this program. Then it serves
// wrun's configurations and the given engines, and exits.
func ServeIfWorker(engines ...Engine) {
	if os.Getenv(workerVariable) == "" {
		return
	}
	for _, c := range Configurations {
		engines = append(engines, c.Engine())
	}
	if err := serve(engines, json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); err != io.EOF {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(engines []Engine, requests *json.Decoder, responses *json.Encoder) error {
	for {
		var r request
		if err := requests.Decode(&r); err != nil {
			return err
		}
		i := slices.IndexFunc(engines, func(e Engine) bool { return e.Name == r.Engine })
		if i < 0 {
			return fmt.Errorf("no engine is named %q", r.Engine)
		}
		observations, err := engines[i].Run(r.Job)
		answer := response{Observations: observations}
		if err != nil {
			answer.Error = err.Error()
		}
		if err := responses.Encode(answer); err != nil {
			return err
		}
	}
}
