package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/goguest"
	"github.com/wrun-project/wrun/jit"
)

func TestRequestsAreIsolated(t *testing.T) {
	binary, err := os.ReadFile(goguest.Build(t, "-buildmode=c-shared", "./handler"))
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := initialize(t.Context(), binary)
	if err != nil {
		t.Fatal(err)
	}
	defer snapshot.Close()
	pool := jit.NewPool(snapshot, 2, limits)
	expect := func(timeout time.Duration, body string, status int, reply string) {
		w := httptest.NewRecorder()
		sandbox{pool, timeout}.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		if w.Code != status || !strings.HasPrefix(w.Body.String(), reply) {
			t.Errorf("%s: got %d %q, want %d %q", body, w.Code, w.Body, status, reply)
		}
	}
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			expect(20*time.Millisecond, `{"misbehave": "spin"}`, http.StatusGatewayTimeout, "the handler took too long")
			expect(time.Minute, `{"misbehave": "hoard"}`, http.StatusInternalServerError, "the handler failed")
			expect(time.Minute, `{`, http.StatusBadRequest, "unexpected EOF")
			for range 20 {
				expect(time.Minute, `{"name": "Ada"}`, http.StatusOK, "Hello, Ada! This instance has served 1 request.\n")
			}
		})
	}
	clients.Wait()
}
