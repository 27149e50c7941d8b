//go:build !race

package jit_test

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/jit"
)

// restrictions are things that a process can do to itself, and the most that each leaves it.
var restrictions = map[string]struct {
	apply func() error
	left  native.Abilities
}{
	"ulimit -v": {
		func() error { return unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: 3 << 30, Max: 3 << 30}) },
		native.Abilities{Executes: true},
	},
	"ulimit -f": {
		func() error { return unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{}) },
		native.Abilities{Executes: true, Reserves: true, Signals: true},
	},
	"no signal handlers":   {func() error { return refuse(unix.SYS_RT_SIGACTION, 0, ^uint32(0)) }, native.Abilities{Executes: true, Reserves: true}},
	"no executable memory": {func() error { return refuse(unix.SYS_MMAP, 2, unix.PROT_EXEC) }, native.Abilities{Reserves: true}},
	"no files in memory":   {func() error { return refuse(unix.SYS_MEMFD_CREATE, 1, ^uint32(0)) }, native.Abilities{Reserves: true}},
	"WRUN_MODE=portable":   {func() error { return os.Setenv("WRUN_MODE", "portable") }, native.Abilities{Executes: true}},
}

// refuse makes a system call fail from now on if one of its arguments has any of some bits.
func refuse(call, argument, bits uint32) error {
	const load, jump = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: load, K: 0},
		{Code: jump | unix.BPF_JEQ, K: call, Jf: 3},
		{Code: load, K: 16 + 8*argument},
		{Code: jump | unix.BPF_JSET, K: bits, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

func TestRestrictedProcessesChooseASubstitute(t *testing.T) {
	if name := os.Getenv("WRUN_TEST_RESTRICTION"); name != "" {
		runRestricted(t, name)
		return
	}
	for name := range restrictions {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
		child.Env = append(os.Environ(), "WRUN_TEST_RESTRICTION="+name, "WRUN_MODE=")
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, output)
		}
	}
}

func runRestricted(t *testing.T, name string) {
	if err := restrictions[name].apply(); err != nil {
		t.Fatal(err)
	}
	if got, want := native.Host(), restrictions[name].left; got != want {
		t.Fatalf("the process has %+v, want %+v", got, want)
	}
	// Nobody asks for a substitute here, and with one P nothing else can interrupt a guest.
	runtime.GOMAXPROCS(1)
	substitutes = map[string]jit.CompileOption{"auto": jit.WithTier(jit.TierAuto), "optimized": jit.WithTier(jit.TierOptimized)}
	TestPollsStopEveryEndlessCall(t)
	TestCheckedStackOverflows(t)
	TestCheckedMemoryTrapsInOrderAndGrows(t)

	module := compile(t, `(module (memory 1) (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0))))`)
	for range 100 {
		wantI32(t, 1, start(t, module, nil), "grow", jit.I32(1))
	}
	if name == "ulimit -v" {
		wantI32(t, -1, start(t, module, nil), "grow", jit.I32(50_000))
	}
}
