// Command plugin passes each line of its input to a plugin that it does not trust.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o wordcount.wasm ./wordcount
//	go run . wordcount.wasm < main.go
//
// A plugin exports reserve(size), which returns room for a line, and handle(address, size).
// It may import host.emit(address, size) to print a line, and WASI, which grants it nothing.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: plugin FILE.wasm")
	}
	binary, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = filter(context.Background(), binary, os.Stdin, os.Stdout, time.Second)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// filter allows the plugin patience to start, and as much for each line.
func filter(ctx context.Context, binary []byte, in io.Reader, out io.Writer, patience time.Duration) error {
	module, err := jit.Compile(binary)
	if err != nil {
		return err
	}
	defer module.Close()
	system, err := wasi.New(wasi.Config{Limits: jit.Limits{Memory: 64 << 20}})
	if err != nil {
		return err
	}
	defer system.Close() // and with it the instance

	p := &plugin{out: out, patience: patience}
	if err := p.start(ctx, system, module); err != nil {
		return err
	}
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		if err := p.send(ctx, lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

type plugin struct {
	out      io.Writer
	patience time.Duration
	memory   *jit.Memory
	reserve  func(context.Context, uint32) (uint32, error)
	handle   func(context.Context, uint32, uint32) (jit.Void, error)
}

// hostAPI serves every plugin. Its functions find theirs through jit.State.
var hostAPI = jit.Imports{"host": {"emit": jit.Host2(emit)}}

func emit(c *jit.Caller, address, size uint32) (jit.Void, error) {
	line, err := c.Memory().ReadString(uint64(address), uint64(size))
	if err == nil {
		_, err = fmt.Fprintln(jit.State[*plugin](c).out, line)
	}
	return jit.Void{}, err
}

func (p *plugin) start(ctx context.Context, system *wasi.System, module *jit.Module) error {
	ctx, cancel := context.WithTimeout(ctx, p.patience)
	defer cancel()
	instance, err := system.Instantiate(ctx, module, hostAPI, jit.WithState(p))
	if err != nil {
		return err
	}
	if p.memory, err = instance.Memory("memory"); err != nil {
		return err
	}
	if p.reserve, err = jit.Export1[uint32, uint32](instance, "reserve"); err != nil {
		return err
	}
	p.handle, err = jit.Export2[uint32, uint32, jit.Void](instance, "handle")
	return err
}

func (p *plugin) send(ctx context.Context, line []byte) error {
	ctx, cancel := context.WithTimeout(ctx, p.patience)
	defer cancel()
	address, err := p.reserve(ctx, uint32(len(line)))
	if err != nil {
		return err
	}
	if err := p.memory.WriteBytes(uint64(address), line); err != nil {
		return err
	}
	_, err = p.handle(ctx, address, uint32(len(line)))
	return err
}
