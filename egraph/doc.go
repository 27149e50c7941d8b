// Package egraph is the optimizer. Start with Optimizer.Run, which lists the passes.
//
// One walk down the dominator tree (walk.go) puts every pure instruction into an
// acyclic e-graph (egraph.go), where the rules of rules/*.rules rewrite it as it is
// created. The same walk applies what branches and checks prove (predicates.go, bounds.go) and
// names loads by the version of memory that they read (memory.go, alias.go and
// stratified.go). Instructions that are not pure stay in their blocks, in order.
//
// A second walk (elaborate.go) writes the function anew. It places the cheapest form
// of each value that is needed, hoists it out of loops (hoist.go) or repeats it where
// that is cheaper than keeping it (remat.go).
package egraph

//go:generate go run ./rulegen
