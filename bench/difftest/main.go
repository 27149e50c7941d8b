// Difftest compares wrun with V8 or Wasmtime on generated modules, which covers
// features that wazero lacks. It prints each difference as a small .wast script.
//
//	go run ./difftest -reference v8 -seeds 100000
//	go run ./difftest -reference wasmtime -without simd -configs baseline
//
// V8 lacks wide arithmetic, and Wasmtime's Go binding lacks exceptions and shared
// memories. Neither has custom page sizes.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"os"

	"github.com/wrun-project/wrun/internal/difftest"
	"github.com/wrun-project/wrun/wasm"
)

//go:embed v8.js
var v8Worker string

const v8Features = wasm.AllFeatures &^ (wasm.FeatureWideArithmetic | wasm.FeatureCustomPageSizes)

func main() {
	difftest.ServeIfWorker(wasmtimeEngine)
	plan := difftest.PlanFromFlags()
	reference := flag.String("reference", "v8", "the `engine` to compare with: v8 or wasmtime")
	node := flag.String("node", "node", "the Node.js `program`")
	flag.Parse()

	var worker difftest.Process
	var engine difftest.Engine
	switch *reference {
	case "v8":
		worker.Command = []string{*node, "--wasm-allow-mixed-eh-for-testing", "--no-wasm-tier-up", "--eval", v8Worker}
		engine = worker.Engine("v8", v8Features)
	case wasmtimeEngine.Name:
		engine = worker.Engine(wasmtimeEngine.Name, wasmtimeEngine.Features)
	default:
		fmt.Fprintf(os.Stderr, "no reference is named %q: want v8 or wasmtime\n", *reference)
		os.Exit(2)
	}
	status := 0
	fmt.Println(plan.Run(engine, func(err error) {
		fmt.Println(err)
		status = 1
	}))
	worker.Close()
	os.Exit(status)
}
