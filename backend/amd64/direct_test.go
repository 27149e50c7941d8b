package amd64

import (
	"bytes"
	"testing"

	"github.com/wrun-project/wrun/mir"
)

func TestSlotsAreWrittenLikeOtherAddresses(t *testing.T) {
	for _, enc := range []encoding{movLoad, movLoad | wide, movStore, movStore | wide} {
		for r := range mir.Reg(16) {
			for _, slot := range []int32{8, 120, 128, 256, 1 << 24} {
				short, usual := newSample(true), newSample(true)
				short.writeSlot(enc, r, slot)
				if usual.op(enc, r, at(rsp, slot)); !bytes.Equal(short.Code, usual.Code) {
					t.Errorf("register %d, slot %d: got %x, want %x", r, slot, short.Code, usual.Code)
				}
			}
		}
	}
}
