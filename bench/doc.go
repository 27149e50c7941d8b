// Bench runs real WASI programs on wrun and its peers, side by side, and prints the ratios as Markdown.
// Run it in this folder:
//
//	go run . -rounds 5
//
// Start at main.go. A program (corpus.go) runs on an engine (engines.go) in a process of its own
// (measure.go), and the minima become tables (report.go). The engines' programs are under runners/.
package main
