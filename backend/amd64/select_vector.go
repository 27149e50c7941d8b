package amd64

import "github.com/wrun-project/wrun/ssa"

func (t *selector) selectVector(v ssa.Value, in *ssa.Inst) {
	panic("amd64: cannot select vector instructions")
}
