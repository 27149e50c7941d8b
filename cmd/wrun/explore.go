package main

import (
	"bufio"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/explore"
	"github.com/wrun-project/wrun/wasm"
)

var exploreExamples = []string{
	"wrun explore app.wasm --func main",
	"wrun explore app.wasm --func main --stage code",
	"wrun explore app.wasm --func main --html > main.html",
}

type exploration struct {
	function, stage, target string
	html                    bool
}

func setupExplore(flags *flag.FlagSet) action {
	var x exploration
	flags.StringVar(&x.function, "func", "", "show only the function with this `NAME`, export name or index")
	flags.StringVar(&x.stage, "stage", "", "print only the stage with this `NAME`: wasm, a pass, or code")
	flags.StringVar(&x.target, "target", "", "generate code for this `ARCH`, amd64 or arm64, in place of the host's")
	flags.BoolVar(&x.html, "html", false, "write a page with Wasm, SSA and machine code side by side")
	return func(c console, operands []string) error {
		switch {
		case len(operands) == 0:
			return usagef("there is no FILE to explore")
		case len(operands) > 1:
			return usagef("explore takes one FILE")
		case x.html && x.stage != "":
			return usagef("--html shows every stage, so it takes no --stage")
		}
		return x.run(bufio.NewWriter(c.stdout), operands[0])
	}
}

func (x exploration) run(w *bufio.Writer, path string) error {
	module, err := decodeFile(path)
	if err != nil {
		return err
	}
	options := engine.DefaultOptions().Compiler
	options.Target = x.target
	explorer, err := explore.New(module, options)
	if err != nil {
		return err
	}
	indices, err := explorer.Find(x.function)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var page explore.Page
	if x.html {
		page = explore.NewPage(w, wasm.Printable(filepath.Base(path)))
	}
	var stages []string
	for _, index := range indices {
		f, err := explorer.Function(index)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, stage := range f.Stages() {
			if !slices.Contains(stages, stage.Name) {
				stages = append(stages, stage.Name)
			}
		}
		if x.html {
			page.Add(f)
		} else {
			explore.WriteText(w, f, x.stage)
		}
	}
	if x.html {
		page.Close()
	} else if x.stage != "" && !slices.Contains(stages, x.stage) {
		return usagef("no function here has a stage %q: want one of %s", x.stage, strings.Join(stages, ", "))
	}
	return w.Flush()
}
