// Package mechanism names the compiler's optimizations, so that each can be
// switched off to measure it or to find a miscompile. A new one needs a constant of
// [Set] and an entry in [Names].
package mechanism
