// The trees program keeps Go's allocator and collector busy: goroutines pass along versions of a persistent tree.
package main

import (
	"fmt"
	"strconv"

	"github.com/wrun-project/wrun/bench/wide/go/internal/workload"
)

type tree struct {
	left, right *tree
	key         uint32
	label       string
}

// with copies the path to key and shares the rest.
func (t *tree) with(key uint32) *tree {
	if t == nil {
		return &tree{key: key, label: strconv.Itoa(int(key))}
	}
	changed := *t
	if key < t.key {
		changed.left = t.left.with(key)
	} else if key > t.key {
		changed.right = t.right.with(key)
	}
	return &changed
}

func (t *tree) count(labels map[string]int) {
	for ; t != nil; t = t.right {
		labels[t.label[:min(4, len(t.label))]]++
		t.left.count(labels)
	}
}

func main() {
	versions := make(chan *tree)
	go func() {
		defer close(versions)
		state := uint32(1)
		for range workload.Rounds() {
			var t *tree
			for range 10000 {
				state = state*1664525 + 1013904223
				t = t.with(state >> 12)
			}
			versions <- t
		}
	}()
	for t := range versions {
		labels := map[string]int{}
		t.count(labels)
		fmt.Println(len(labels))
	}
}
