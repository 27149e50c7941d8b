package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/egraph/dsl"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile("../" + name)
		if err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
			t.Errorf("%s is out of date: run go generate ./egraph (%v)", name, err)
		}
	}
}

func TestBadRules(t *testing.T) {
	for source, want := range map[string]string{
		"(add x) => x":                       "r:1: want a name",
		"(add x 0 0) => x":                   "want )",
		"\n(load x y) => x":                  "r:2: load is no scalar operation",
		"(add x 0) x":                        "want => or ==",
		"(add x 0) => x y":                   "want the end",
		"(add x #c) if {c == 0 => x":         "want }",
		"x => x":                             "starts with an operation",
		"(div_u x 1) == x":                   "can only be replaced",
		"each OP add":                        "want each NAMES in VALUES",
		"each A/B in add":                    "add does not match A/B",
		"(add x {1}) => x":                   "cannot hold Go code",
		"(eq (add x #a) #b) => (eq #a {-b})": "nothing gives the type",
	} {
		rules, err := dsl.Parse("r", source)
		if err == nil {
			err = new(writer).rule(0, &rules[0])
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}
