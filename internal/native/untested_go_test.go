//go:build go1.28 || wrun_untested_go

package native

import "testing"

// Until there is such a release, run this with -tags wrun_untested_go.
func TestUntestedGoGetsNoSignals(t *testing.T) {
	if host := Host(); host.Signals || host.Executes != hasStubs {
		t.Errorf("the process has %+v", host)
	}
}
