package native

import "unsafe"

// Scalar is a type of at most eight bytes that holds no pointer.
type Scalar interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64 | ~struct{}
}

// ToWord returns the bits of v, zero-extended.
func ToWord[T Scalar](v T) uint64 {
	switch unsafe.Sizeof(v) {
	case 4:
		return uint64(*(*uint32)(unsafe.Pointer(&v)))
	case 8:
		return *(*uint64)(unsafe.Pointer(&v))
	}
	return 0
}

// FromWord is the inverse of ToWord.
func FromWord[T Scalar](w uint64) (v T) {
	switch unsafe.Sizeof(v) {
	case 4:
		*(*uint32)(unsafe.Pointer(&v)) = uint32(w)
	case 8:
		*(*uint64)(unsafe.Pointer(&v)) = w
	}
	return v
}
