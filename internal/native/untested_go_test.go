//go:build go1.28

package native

import "testing"

// Until there is such a release, run this with -tags go1.28.
func TestUntestedGoGetsNoSignals(t *testing.T) {
	if host := Host(); host.Signals || host.Executes != hasStubs {
		t.Errorf("the process has %+v", host)
	}
}
