package wasm

import "strings"

// Features is a set of extensions to WebAssembly 1.0.
type Features uint32

// The features. Each is switched on or off independently of the others.
const (
	FeatureSignExtension Features = 1 << iota
	FeatureSaturatingTruncation
	FeatureMultiValue
	FeatureBulkMemory
	FeatureReferenceTypes
	FeatureSIMD
	FeatureRelaxedSIMD
	FeatureTailCall
	FeatureExtendedConst
	FeatureFunctionReferences
	FeatureGC
	FeatureMultiMemory
	FeatureMemory64 // 64-bit memories and tables
	FeatureExceptions
	FeatureLegacyExceptions // also allows tags and throw
	FeatureThreads
	FeatureWideArithmetic
	FeatureCustomPageSizes

	// AllFeatures is the default set.
	AllFeatures Features = 1<<iota - 1
)

var featureNames = [...]string{
	"sign-extension", "saturating-float-to-int", "multi-value", "bulk-memory",
	"reference-types", "simd", "relaxed-simd", "tail-call", "extended-const",
	"function-references", "gc", "multi-memory", "memory64", "exceptions",
	"legacy-exceptions", "threads", "wide-arithmetic", "custom-page-sizes",
}

// Has reports whether f holds every feature of want.
func (f Features) Has(want Features) bool { return f&want == want }

// String lists the features' names, separated by commas.
func (f Features) String() string {
	var names []string
	for i, name := range featureNames {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// FeatureByName finds one feature by the name that String gives it.
func FeatureByName(name string) (Features, bool) {
	for i, known := range featureNames {
		if known == name {
			return 1 << i, true
		}
	}
	return 0, false
}
