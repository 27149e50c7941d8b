package compiler

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/backend/amd64"
	"github.com/wrun-project/wrun/backend/arm64"
)

// target is an architecture, and the optional features that code for it may use.
type target struct {
	isARM64 bool
	amd64   amd64.Features
	arm64   arm64.Features
}

// Architecture returns the GOARCH that code is generated for.
func (o Options) Architecture() string { return cmp.Or(o.Target, runtime.GOARCH) }

func (o Options) checkTarget() error {
	if o.Target != "" && o.Target != "amd64" && o.Target != "arm64" {
		return fmt.Errorf("there is no target %q: want amd64 or arm64", o.Target)
	}
	return nil
}

// target gives another architecture than the host's the features of a recent processor.
func (o Options) target() target {
	t := target{isARM64: o.Architecture() == "arm64"}
	switch {
	case o.BaselineCPU:
	case o.Architecture() == runtime.GOARCH:
		t.amd64, t.arm64 = amd64.HostFeatures(), arm64.HostFeatures()
	default:
		t.amd64, t.arm64 = amd64.V3, arm64.LSE|arm64.DotProduct
	}
	if o.NoAVX512 {
		t.amd64 &^= amd64.AVX512
	}
	return t
}

func (t target) newGenerator() *backend.Generator {
	if t.isARM64 {
		return backend.NewGenerator(arm64.New(t.arm64))
	}
	return backend.NewGenerator(amd64.New(t.amd64))
}
