// Package reuse keeps the compiler's working arrays between functions, so that
// compiling allocates nothing once they have grown. [Resized] and its siblings serve
// one array each, and an [Arena] many small slices.
package reuse
