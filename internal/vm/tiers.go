package vm

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

func (s *store) resolve(i *Instance, w *Words) (err error) {
	w[0], err = i.module.code.Resolve(uint32(w[0]))
	return asLimit(err)
}

func (s *store) hot(i *Instance, w *Words) (err error) {
	w[0], err = i.module.code.Hot(uint32(w[0]), uint32(w[1]))
	i.refreshFuncRefs()
	return err
}

// refreshFuncRefs runs now and then during calls. Only a store's own thread reads its
// FuncRefs, and an address that it has read already stays good.
func (s *store) refreshFuncRefs() {
	for _, i := range s.instances {
		i.refreshFuncRefs()
	}
}

// refreshFuncRefs points past the stubs of the functions that have been optimized.
func (i *Instance) refreshFuncRefs() {
	m := i.module
	optimized := m.code.Optimized()
	for _, index := range optimized[i.refreshed:] {
		if index >= m.wasm.ImportedFuncs && m.layout.Funcs[index] != 0 {
			native.At[abi.FuncRef](i.funcRef(index)).Code = m.code.FuncCode(index)
		}
	}
	i.refreshed = len(optimized)
}
