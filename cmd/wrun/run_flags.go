package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

var runExamples = []string{
	"wrun examples/hello.wat",
	"wrun --invoke fib examples/fib.wat 30",
	"wrun --dir .::/ --env LANG app.wasm input.txt",
	"wrun --dir-ro ./assets::/data --timeout 5s --max-memory 64MiB plugin.wasm",
}

const defaultMaxThreads = 1024

type runFlags struct {
	config    wasi.Config
	invoke    *string // nil without the flag, since an export's name may be empty
	timeout   time.Duration
	preloads  []preload
	addresses []netip.AddrPort
	trace     bool
	stats     bool
	tier      []jit.CompileOption
	noCache   bool
	profile   string
	perfMap   bool
}

type preload struct{ name, path string }

func setupRun(flags *flag.FlagSet) action {
	f := &runFlags{config: wasi.Config{MaxThreads: defaultMaxThreads}}
	flags.Func("dir", "let the guest read and write a folder: `HOST[::GUEST]`", f.mount(wasi.Dir))
	flags.Func("dir-ro", "let the guest read a folder: `HOST[::GUEST]`", f.mount(wasi.ReadOnlyDir))
	flags.Func("env", "set a variable, or pass wrun's own: `NAME[=VALUE]`", f.setEnv)
	flags.Func("invoke", "call the export `NAME` with the arguments after FILE, and print its results", f.setInvoke)
	flags.Func("timeout", "stop with status 124 after a `DURATION` such as 1.5s or 2m", f.setTimeout)
	flags.Func("max-memory", "limit the guest's memory to a `SIZE` such as 64MiB", f.setMaxMemory)
	flags.Func("fuel", "trap after about `N` instructions", f.setFuel)
	flags.Func("preload", "offer another module's exports as imports: `NAME=FILE`", f.addPreload)
	flags.Func("listen", "give the guest a TCP listener on `ADDR`, such as 127.0.0.1:8080", f.addAddress)
	flags.Func("max-threads", fmt.Sprintf("let a wasi-threads program start `N` threads (default %d)", defaultMaxThreads), f.setMaxThreads)
	flags.BoolVar(&f.config.Deterministic, "deterministic", false, "use virtual clocks, fixed random bytes and canonical NaNs")
	declareTier(flags, &f.tier)
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the code cache")
	flags.BoolVar(&f.trace, "trace-wasi", false, "print each WASI call to standard error")
	flags.BoolVar(&f.stats, "stats", false, "print times and memory use to standard error")
	flags.Func("profile", "write a pprof profile of the guest to `FILE`", f.setProfile)
	flags.BoolVar(&f.perfMap, "perf-map", false, "name the guest's functions for Linux's perf, in /tmp/perf-PID.map")
	return f.run
}

func (f *runFlags) mount(kind func(guest, host string) wasi.Mount) func(string) error {
	return func(value string) error {
		host, guest, renamed := strings.Cut(value, "::")
		if host == "" || renamed && guest == "" {
			return errors.New("want HOST or HOST::GUEST")
		}
		f.config.Mounts = append(f.config.Mounts, kind(cmp.Or(guest, host), host))
		return nil
	}
}

// setEnv passes nothing for a variable that wrun itself lacks. The last setting of a name wins.
func (f *runFlags) setEnv(setting string) error {
	name, value, isSet := strings.Cut(setting, "=")
	if name == "" {
		return errors.New("want NAME or NAME=VALUE")
	}
	if !isSet {
		value, isSet = os.LookupEnv(name)
	}
	f.config.Env = slices.DeleteFunc(f.config.Env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
	if isSet {
		f.config.Env = append(f.config.Env, name+"="+value)
	}
	return nil
}

func (f *runFlags) setInvoke(name string) error {
	f.invoke = &name
	return nil
}

// setProfile catches a forgotten FILE, which would swallow the next flag: perhaps a limit.
func (f *runFlags) setProfile(path string) error {
	if strings.HasPrefix(path, "-") {
		return fmt.Errorf("want a FILE; for one with this name, write ./%s", path)
	}
	f.profile = path
	return nil
}

func (f *runFlags) setTimeout(value string) (err error) {
	if f.timeout, err = time.ParseDuration(value); err != nil || f.timeout <= 0 {
		return errors.New("want a positive duration with a unit, such as 500ms, 1.5s or 2m")
	}
	return nil
}

func (f *runFlags) setFuel(value string) (err error) {
	if f.config.Limits.Fuel, err = strconv.ParseUint(value, 10, 64); err != nil || f.config.Limits.Fuel == 0 {
		return errors.New("want a positive whole number")
	}
	f.config.Limits.Fuel = min(f.config.Limits.Fuel, math.MaxInt64) // all that an instance holds; --stats counts from it
	return nil
}

func (f *runFlags) setMaxThreads(value string) (err error) {
	if f.config.MaxThreads, err = strconv.Atoi(value); err != nil || f.config.MaxThreads < 0 {
		return errors.New("want a whole number, 0 or more")
	}
	return nil
}

func (f *runFlags) setMaxMemory(value string) (err error) {
	f.config.Limits.Memory, err = parseSize(value)
	return err
}

func (f *runFlags) addPreload(value string) error {
	name, path, _ := strings.Cut(value, "=")
	if path == "" {
		return errors.New("want NAME=FILE")
	}
	if slices.ContainsFunc(f.preloads, func(p preload) bool { return p.name == name }) {
		return fmt.Errorf("%q is preloaded already", name)
	}
	f.preloads = append(f.preloads, preload{name, path})
	return nil
}

// addAddress takes a missing host for the loopback address: serving the whole network has to be asked for.
func (f *runFlags) addAddress(value string) error {
	if rest := strings.TrimPrefix(value, "localhost"); strings.HasPrefix(rest, ":") {
		value = "127.0.0.1" + rest
	}
	address, err := netip.ParseAddrPort(value)
	if err != nil {
		return errors.New("want an IP address and a port, such as 127.0.0.1:8080, [::1]:8080 or :8080")
	}
	f.addresses = append(f.addresses, address)
	return nil
}
