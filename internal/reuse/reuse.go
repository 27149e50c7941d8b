package reuse

// Resized returns a slice of n elements with arbitrary contents, in s's array if it fits.
func Resized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, n+n/2)
}

// Zeroed is Resized with every element zero.
func Zeroed[T any](s []T, n int) []T {
	s = Resized(s, n)
	clear(s)
	return s
}

// Filled is Resized with every element equal to x.
func Filled[T any](s []T, n int, x T) []T {
	s = Resized(s, n)
	for i := range s {
		s[i] = x
	}
	return s
}

// Reserve makes room for about n elements in all. Appending alone grows a large slice by
// quarters, and so touches five times its final size.
func Reserve[T any](s *[]T, n int) {
	if cap(*s) < n {
		*s = append(make([]T, 0, 2*n), *s...)
	}
}

// Extend appends a zero element and returns it. Filling that in is much quicker than
// copying a value whose small fields have just been written, which stalls the processor.
func Extend[T any](s *[]T) *T {
	*s = append(*s, *new(T))
	return &(*s)[len(*s)-1]
}

// Arena backs many small slices with a few large arrays. Its zero value is ready.
type Arena[T any] struct {
	chunk []T
}

// Reset takes back every slice that the arena gave out.
func (a *Arena[T]) Reset() { a.chunk = a.chunk[:0] }

// Make returns an empty slice with room for n elements.
func (a *Arena[T]) Make(n int) []T {
	if cap(a.chunk)-len(a.chunk) < n {
		a.chunk = make([]T, 0, max(2*cap(a.chunk), 2*n, 256))
	}
	start := len(a.chunk)
	a.chunk = a.chunk[:start+n]
	return a.chunk[start : start : start+n]
}

// Append is the built-in append, growing within the arena.
func (a *Arena[T]) Append(s []T, x T) []T {
	if len(s) == cap(s) {
		s = a.Grow(s, 2)
	}
	return append(s, x)
}

// Grow returns a copy of s with room for n more elements, or more if s is long.
func (a *Arena[T]) Grow(s []T, n int) []T {
	grown := a.Make(3*len(s) + n)
	//lint:ignore S1011 s is usually empty, and copying it would still be a call.
	for _, x := range s {
		grown = append(grown, x)
	}
	return grown
}

// Clone returns a copy of s in the arena.
func (a *Arena[T]) Clone(s []T) []T { return append(a.Make(len(s)), s...) }
