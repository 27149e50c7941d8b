package generate

import "github.com/wrun-project/wrun/wasm"

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func (g *generator) has(features wasm.Features) bool { return g.features.Has(features) }

// risky decides to leave out a guard against a trap. In many modules it never does.
func (g *generator) risky() bool { return g.safety > 0 && g.oneIn(g.safety) }

// production is one way to make an expression or a statement.
type production[F any] struct {
	weight int
	needs  wasm.Features
	make   F
}

// weigh lists productions as often as they should be picked. Each module stresses
// some and omits others, which finds more than one even mixture does. The first
// production is never omitted.
func weigh[F any](g *generator, productions []production[F]) (urn []F) {
	for i, p := range productions {
		if !g.has(p.needs) {
			continue
		}
		factor := pick(g, []int{0, 1, 1, 1, 1, 4})
		if i == 0 {
			factor = max(factor, 1)
		}
		for range p.weight * factor {
			urn = append(urn, p.make)
		}
	}
	return urn
}

// prerequisites lists what the generator's use of a feature relies on, in an order
// in which one pass finds everything that is unmet.
var prerequisites = [...]struct{ feature, needs wasm.Features }{
	{wasm.FeatureReferenceTypes, wasm.FeatureBulkMemory},
	{wasm.FeatureFunctionReferences, wasm.FeatureReferenceTypes},
	{wasm.FeatureGC, wasm.FeatureFunctionReferences},
	{wasm.FeatureRelaxedSIMD, wasm.FeatureSIMD},
	{wasm.FeatureExceptions, wasm.FeatureReferenceTypes | wasm.FeatureMultiValue},
}

// basicFeatures are in every module that may use them, as in any toolchain's output.
const basicFeatures = wasm.FeatureSignExtension | wasm.FeatureSaturatingTruncation |
	wasm.FeatureMultiValue | wasm.FeatureBulkMemory | wasm.FeatureReferenceTypes

func (g *generator) chooseFeatures(allowed wasm.Features) wasm.Features {
	features := allowed & (basicFeatures | wasm.Features(g.Uint32()))
	if features.Has(wasm.FeatureGC) {
		features |= allowed & wasm.FeatureFunctionReferences
	}
	for _, p := range prerequisites {
		if !features.Has(p.needs) {
			features &^= p.feature
		}
	}
	return features
}
