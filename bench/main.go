package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wrun-project/wrun/bench/internal/record"
)

type options struct {
	cache, corpus, set, node  string
	programs, engines, ablate string
	json                      string
	rounds                    int
	startup                   bool
	timeout                   time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.cache, "cache", "", "`folder` for runner binaries and the corpus (default: wrun-bench in the user's cache folder)")
	flag.StringVar(&o.corpus, "corpus", "", "`folder` of the programs, which are built there if missing (default: corpus or wide in the -cache folder)")
	flag.StringVar(&o.set, "set", "corpus", "the `name` of a set of programs, from: "+strings.Join(sets, ", "))
	flag.StringVar(&o.node, "node", "node", "the Node.js `program` that provides V8")
	flag.StringVar(&o.programs, "programs", "", "comma-separated program `names` (default: all)")
	flag.StringVar(&o.engines, "engines", "wrun,wazero,wazy,wasmtime,v8",
		"comma-separated `names`, the baseline first, from: "+strings.Join(namesOf(knownEngines), ", "))
	flag.StringVar(&o.ablate, "ablate", "", "comma-separated `names`: compare the first engine with itself under WRUN_DISABLE=name")
	flag.StringVar(&o.json, "json", "", record.Usage)
	flag.IntVar(&o.rounds, "rounds", 3, "runs of each program on each engine")
	flag.BoolVar(&o.startup, "startup", false, "run the programs' do-nothing invocations")
	flag.DurationVar(&o.timeout, "timeout", 2*time.Minute, "limit on one run")
	flag.Parse()
	if err := benchmark(o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func benchmark(o options) error {
	if o.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if !slices.Contains(sets, o.set) {
		return fmt.Errorf("unknown set %q: choose from %s", o.set, strings.Join(sets, ", "))
	}
	if err := o.resolveFolders(); err != nil {
		return err
	}
	engines, err := pick(knownEngines, o.engines, "engine")
	if err != nil {
		return err
	}
	if o.ablate != "" {
		engines = ablations(engines[0], strings.Split(o.ablate, ","))
	}
	programs, err := loadCorpus(o)
	if err != nil {
		return err
	}
	if err := buildRunners(engines, o); err != nil {
		return err
	}
	results, err := measureAll(programs, engines, o)
	if err != nil {
		return err
	}
	results.print(os.Stdout)
	if slices.ContainsFunc(results.outcomes, func(row []outcome) bool { return row[0].err != nil }) {
		return fmt.Errorf("the baseline, %s, did not run every program", engines[0])
	}
	return nil
}

func (o *options) resolveFolders() (err error) {
	if o.cache == "" {
		if o.cache, err = os.UserCacheDir(); err != nil {
			return err
		}
		o.cache = filepath.Join(o.cache, "wrun-bench")
	}
	if o.corpus == "" {
		o.corpus = filepath.Join(o.cache, sourceFolder(o.set))
	}
	return os.MkdirAll(o.cache, 0o755)
}

// pick returns the items that a comma-separated list names, in its order, or all for an empty list.
func pick[T fmt.Stringer](all []T, list, kind string) ([]T, error) {
	if list == "" {
		return slices.Clone(all), nil
	}
	names := namesOf(all)
	var picked []T
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(names, ", "))
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

func namesOf[T fmt.Stringer](items []T) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return names
}
