package heap

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// internChain loads a thousand types that each mention the one before, and which differ by round.
func internChain(t *testing.T, round int) (module *wasm.Module, ids []abi.TypeID) {
	var source strings.Builder
	fmt.Fprintf(&source, "(module (type (struct (field%s)))", strings.Repeat(" i8", round+1))
	for n := range 1000 {
		fmt.Fprintf(&source, "(type (struct (field (ref %d)%s)))", n, strings.Repeat(" anyref", (n+round)%7))
	}
	binary, _, err := text.Compile("chain.wat", []byte(source.String()+")"))
	if err == nil {
		module, err = wasm.Decode(binary, wasm.AllFeatures)
	}
	for n := 0; err == nil && n < len(module.Types); n++ {
		ids = append(ids, 0)
		ids[n], err = Intern(module.Types[n].ID)
	}
	if err != nil {
		t.Fatal(err)
	}
	return module, ids
}

func TestTheTypeTableReusesWhatExpired(t *testing.T) {
	kept, keptIDs := internChain(t, 0)
	chainSize := keptIDs[len(keptIDs)-1]
	for round := 1; round < 40; round++ {
		module, ids := internChain(t, round)
		if last := ids[len(ids)-1]; last > 10*chainSize {
			t.Fatalf("round %d reaches offset %d, and one round takes %d bytes", round, last, chainSize)
		}
		for id := module.Types[0].ID; !id.Expired(); time.Sleep(time.Millisecond) {
			runtime.GC()
		}
	}
	for n, id := range keptIDs {
		if again, _ := Intern(kept.Types[n].ID); again != id || shapeOf(id).defined != kept.Types[n].ID {
			t.Fatalf("type %d moved or was overwritten", n)
		}
	}
}
