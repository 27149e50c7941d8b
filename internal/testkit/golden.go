package testkit

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata")

// ReadFile returns a file's content, or ends the test.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Golden compares got with the file at path, which go test -update rewrites.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want := string(ReadFile(t, path))
	if got == want {
		return
	}
	// The empty line at each end stops the search where one text is a prefix of the other.
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	gotLines, wantLines = append(gotLines, ""), append(wantLines, "")
	i := 0
	for gotLines[i] == wantLines[i] {
		i++
	}
	t.Errorf("%s:%d differs; run go test -update, and read the change\n got: %q\nwant: %q", path, i+1, gotLines[i], wantLines[i])
}
