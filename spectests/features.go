package spectests

import (
	"path/filepath"
	"strings"

	"github.com/wrun-project/wrun/wasm"
)

// predatedFeatures returns the features that must be off for the script at an
// absolute path. The scripts of the threads proposal assert that a second memory
// or table is invalid, and that a limit beyond 32 bits is malformed.
func predatedFeatures(path string) wasm.Features {
	if strings.HasSuffix(filepath.ToSlash(filepath.Dir(path)), "/proposals/threads") {
		return wasm.FeatureMultiMemory | wasm.FeatureReferenceTypes | wasm.FeatureMemory64
	}
	return 0
}
