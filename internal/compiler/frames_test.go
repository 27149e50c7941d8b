package compiler

import (
	"testing"

	"github.com/wrun-project/wrun/internal/testkit"
)

func TestQuickFramesHoldOnlyWhatIsAliveAtOnce(t *testing.T) {
	const size, room = 20_000, 128
	for _, s := range []shape{
		repeated("numbers", "", 6, "call $number call $void call $use", ""),
		repeated("references", "", 6, "call $ref call $void call $keep", ""),
		repeated("above another", "call $number", 6, "call $number call $void call $use", "call $use"),
		repeated("in many blocks", "", 10, "call $ref call $void call $keep (br_if 0 (local.get 0))", ""),
	} {
		c, index := compilerFor(s, size, Options{Quick: true})
		if code := testkit.Must(c.Function(index)); code.FrameSize > room {
			t.Errorf("%s: the frame takes %d bytes", s.name, code.FrameSize)
		}
	}
}
