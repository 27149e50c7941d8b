//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/wrun-project/wrun/internal/goguest"
	"github.com/wrun-project/wrun/internal/testkit"
)

// start returns the process, and its standard output and error together.
func start(t *testing.T, args ...string) (*exec.Cmd, io.ReadCloser) {
	enterFixtures(t)
	cmd := exec.CommandContext(t.Context(), testkit.Must(os.Executable()), append([]string{"--timeout", "1m"}, args...)...)
	cmd.Env = append(os.Environ(), beWrun+"=1", "WRUN_VERIFY=0")
	output := testkit.Must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd, output
}

func wantSignal(t *testing.T, cmd *exec.Cmd, want syscall.Signal) {
	err := cmd.Wait()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != want {
		t.Errorf("wrun ended with %v, want %v", err, want)
	}
}

func TestCtrlC(t *testing.T) {
	cmd, output := start(t, "spin.wat")
	testkit.Must(output.Read(make([]byte, 4)))
	cmd.Process.Signal(os.Interrupt)
	wantSignal(t, cmd, syscall.SIGINT)
}

func TestSignalsSaveTheProfile(t *testing.T) {
	for _, ending := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE} {
		t.Run(ending.String(), func(t *testing.T) {
			cmd, output := start(t, "--profile", "out", "yes.wat")
			testkit.Must(output.Read(make([]byte, 4)))
			if ending == syscall.SIGPIPE {
				output.Close()
			} else {
				cmd.Process.Signal(ending)
			}
			wantSignal(t, cmd, ending)
			if _, err := profile.ParseData(testkit.Must(os.ReadFile("out"))); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestTimeoutCoversStalledOutput(t *testing.T) {
	enterFixtures(t)
	_, stalled := io.Pipe()
	defer stalled.Close()
	if status := execute(console{nil, stalled, io.Discard}, strings.Fields("--timeout 200ms --invoke grow lib.wat 0")); status != statusTimeout {
		t.Errorf("stalled results: status %d", status)
	}
	r, full, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer full.Close()
	full.SetWriteDeadline(time.Now().Add(50 * time.Millisecond))
	full.Write(make([]byte, 1<<20))
	full.SetWriteDeadline(time.Time{})
	if status := execute(console{nil, io.Discard, full}, strings.Fields("--timeout 200ms --stats --trace-wasi yes.wat")); status != statusTimeout {
		t.Errorf("stalled trace: status %d", status)
	}
}

func TestAnEndlessScriptIsRefused(t *testing.T) {
	expect(t, []expectation{{"wast /dev/zero", 1, "0 passed, 1 failed, 0 skipped\n", "wrun: /dev/zero:1:1: illegal character..."}})
}

func TestTimeoutCoversLoading(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	stalled := fmt.Sprint("/dev/fd/", r.Fd())
	expect(t, []expectation{
		{"--timeout 10ms " + stalled, 124, "", "wrun: " + stalled + ": timed out after 10ms\n"},
		{"--timeout 10ms --preload lib=" + stalled + " exit.wat", 124, "", "...timed out after 10ms\n"},
	})
}

func TestPerfMap(t *testing.T) {
	cmd, output := start(t, "--perf-map", "trap.wat")
	path := fmt.Sprintf("/tmp/perf-%d.map", cmd.Process.Pid)
	defer os.Remove(path)
	testkit.Must(io.ReadAll(output))
	cmd.Wait()
	if names := testkit.Must(os.ReadFile(path)); !bytes.Contains(names, []byte("outer")) {
		t.Errorf("the map is %q", names)
	}
}

func TestClosedPipe(t *testing.T) {
	cmd, output := start(t, "yes.wat")
	testkit.Must(output.Read(make([]byte, 4)))
	output.Close()
	wantSignal(t, cmd, syscall.SIGPIPE)
}

// serve starts a guest with a listener, and returns a function that connects to it.
func serve(t *testing.T, module string) (*exec.Cmd, func() net.Conn) {
	cmd, output := start(t, "--listen", ":0", module)
	var port int
	if _, err := fmt.Fscanf(output, "wrun: listening on port %d\n", &port); err != nil {
		t.Fatal(err)
	}
	return cmd, func() net.Conn {
		conn := testkit.Must(net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)))
		t.Cleanup(func() { conn.Close() })
		return conn
	}
}

func TestListen(t *testing.T) {
	cmd, dial := serve(t, "server.wat")
	if reply, err := string(testkit.Must(io.ReadAll(dial()))), cmd.Wait(); reply != "made" || err != nil {
		t.Errorf("got %q, %v", reply, err)
	}
}

func TestGoGuestServesConnectionsInTurn(t *testing.T) {
	cmd, dial := serve(t, goguest.Build(t, "./testdata/echo"))
	conns := []net.Conn{dial(), dial(), dial()}
	for i := range 12 {
		conn, echoed := conns[(11-i)%3], -1
		fmt.Fprintln(conn, i)
		if _, err := fmt.Fscanln(conn, &echoed); echoed != i {
			t.Fatalf("sent %d, got %d, %v", i, echoed, err)
		}
	}
	fmt.Fprintln(conns[0], "quit")
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
