package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

// A commandLine is an engine's own program, such as wrun or wasmtime, which take the same
// arguments. Only the WASI workloads run on it, and their times include starting the process.
type commandLine string

func (commandLine) call([]byte) operation              { return nil }
func (commandLine) hostCall([]byte) operation          { return nil }
func (commandLine) instantiate([]byte, bool) operation { return nil }
func (commandLine) linked([]byte) export               { return nil }

func (program commandLine) command(binary []byte, folder, stdout string) operation {
	module := filepath.Join(folder, "command.wasm")
	check(os.WriteFile(module, binary, 0o666))
	return func(n int) {
		for range n {
			out := must(os.Create(stdout))
			cmd := exec.Command(string(program), "run", "--dir", folder+"::/", module)
			cmd.Stdout, cmd.Stderr = out, os.Stderr
			check(cmd.Run())
			check(out.Close())
		}
	}
}
