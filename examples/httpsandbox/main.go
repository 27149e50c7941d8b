// Command httpsandbox serves each HTTP request with a fresh copy of an initialized guest,
// so that no request can affect another.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o handler.wasm ./handler
//	go run . handler.wasm
//	curl -d '{"name": "Ada"}' localhost:8080
//
// The guest exports handle(), which reads the body from standard input, writes the reply to
// standard output and returns the HTTP status.
package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

const (
	maxInstances = 64
	maxBody      = 1 << 20 // of a request, and of a reply
)

var limits = jit.WithLimits(jit.Limits{Memory: 64 << 20})

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: httpsandbox FILE.wasm")
	}
	binary, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	snapshot, err := initialize(context.Background(), binary)
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe("localhost:8080", sandbox{jit.NewPool(snapshot, maxInstances, limits), time.Second}))
}

// initialize runs the guest's start-up code once, and keeps the outcome.
func initialize(ctx context.Context, binary []byte) (*jit.Snapshot, error) {
	module, err := jit.Compile(binary)
	if err != nil {
		return nil, err
	}
	defer module.Close()
	system, err := wasi.New(wasi.Config{})
	if err != nil {
		return nil, err
	}
	defer system.Close()
	instance, err := system.Instantiate(ctx, module, nil, limits)
	if err != nil {
		return nil, err
	}
	return instance.Snapshot()
}

type sandbox struct {
	pool    *jit.Pool
	timeout time.Duration
}

func (s sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.timeout)
	defer cancel()
	switch status, reply, err := s.handle(ctx, body); {
	case errors.Is(err, context.DeadlineExceeded):
		http.Error(w, "the handler took too long", http.StatusGatewayTimeout)
	case err != nil || status < 200 || status > 599:
		http.Error(w, "the handler failed", http.StatusInternalServerError)
	default:
		w.WriteHeader(int(status))
		w.Write(reply)
	}
}

func (s sandbox) handle(ctx context.Context, body []byte) (status int32, reply []byte, err error) {
	var out boundedBuffer
	system, err := wasi.New(wasi.Config{Stdin: bytes.NewReader(body), Stdout: &out})
	if err != nil {
		return 0, nil, err
	}
	defer system.Close()
	instance, err := s.pool.Get(ctx, jit.WithState(system))
	if err != nil {
		return 0, nil, err
	}
	defer instance.Close()
	handle, err := jit.Export0[int32](instance, "handle")
	if err != nil {
		return 0, nil, err
	}
	status, err = handle(ctx)
	return status, out, err
}

// A boundedBuffer keeps a guest from filling the host's memory with output.
type boundedBuffer []byte

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(*b)+len(p) > maxBody {
		return 0, io.ErrShortWrite
	}
	*b = append(*b, p...)
	return len(p), nil
}
