//go:build linux

package native

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wrun-project/wrun/internal/abi"
)

func assemble(instructions ...uint32) []byte { return appendInstructions(nil, instructions...) }

const (
	pushLink = 0xf81f0ffe // str x30, [sp, #-16]!
	popLink  = 0xf84107fe // ldr x30, [sp], #16
)

// callStub assembles ldr x16, [x25, #field]; blr x16, and keeps the link register.
func callStub(offset int32) []byte {
	return assemble(pushLink, 0xf9400330|uint32(offset+abi.FieldsDistance)/8<<10, 0xd63f0200, popLink)
}

func jumpBack(distance int) []byte { return assemble(aim(0x14000000, -int64(distance))) }

var (
	ret = assemble(0xd65f03c0)
	// mov x29, #0
	clobber = assemble(0xd280001d)
	// mov x0, #7; call Exit; str x0, [x26]
	request = slices.Concat(assemble(0xd28000e0), callStub(abi.ContextExit), assemble(0xf9000340))
	spin    = jumpBack(0)
	// ldr w0, [x26, #4096]
	loadBeyond = assemble(0xb9500340)
	recurse    = assemble(pushLink, aim(0x94000000, -4))
	// ldp x0, x1, [x26]; ldr x2, [x26, #16]
	loadArguments = assemble(0xa9400740, 0xf9400b42)
)

// registerLoop assembles code that gives every register a number, and then checks them for
// ever. It faults if one differs, or if the flags or the word under the stack pointer do.
func registerLoop() []byte {
	integers := []uint32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 29, 30}
	var setup, checks []uint32
	expect := func(r, n uint32) { // cmp xr, #n; b.eq over a load from address zero
		checks = append(checks, 0xf100001f|n<<10|r<<5, 0x54000060, 0xd2800000, 0xf9400000)
	}
	for _, r := range integers {
		setup = append(setup, 0xd2800000|r<<5|r) // mov xr, #r
		expect(r, r)
	}
	for v := range uint32(32) {
		setup = append(setup, 0xd2800000|(100+v)<<5, 0x4e080c00|v) // mov x0, #100+v; dup vv.2d, x0
		checks = append(checks, 0x4e183c00|v<<5)                   // mov x0, vv.d[1]
		expect(0, 100+v)
	}
	setup, checks = append(setup, 0xf81f83e1), append(checks, 0xf85f83e0) // stur x1, [sp, #-8]; ldur x0
	expect(0, 1)
	return slices.Concat(assemble(setup...), assemble(checks...), jumpBack(4*len(checks)))
}

func TestInterruptsKeepEveryRegister(t *testing.T) {
	r, interrupts := newRig(t, 4096, false, registerLoop()), 0
	var stop atomic.Bool
	var pest sync.WaitGroup
	pest.Go(func() {
		for ; !stop.Load(); runtime.Gosched() {
			r.Interrupt()
		}
	})
	var last Event
	r.run(func(e Event) bool {
		last, interrupts = e, interrupts+1
		return e == Interrupted && interrupts < 100
	})
	stop.Store(true)
	if pest.Wait(); last != Interrupted {
		t.Errorf("the check at %#x failed after %d interrupts", r.FaultPC-r.block.Start, interrupts)
	}
}

func TestFreedCodeIsForgotten(t *testing.T) {
	for n := range uint32(3) {
		t.Run("", func(t *testing.T) {
			r := newRig(t, 4096, false, assemble(0xd2800000|n<<5, 0xf9000340), ret) // mov x0, #n; str x0, [x26]
			if r.run(func(e Event) bool { return e == Interrupted }); *At[uint32](r.region.Base) != n {
				t.Errorf("code number %d ran in place of %d", *At[uint32](r.region.Base), n)
			}
		})
	}
}
