package native

import (
	"unsafe"

	"github.com/wrun-project/wrun/internal/abi"
)

// Address is a location that compiled code can reach.
type Address = abi.Address

// At returns a pointer to the T at an address. T must hold no Go pointer.
func At[T any](a Address) *T {
	p := uintptr(a)
	return *(**T)(unsafe.Pointer(&p))
}

// Slice returns the n values that start at an address.
func Slice[T any](a Address, n uint64) []T { return unsafe.Slice(At[T](a), n) }

// AddressOf returns the address of a value, which this forces onto Go's heap, where
// nothing moves. The caller keeps the value alive while the address is in use.
func AddressOf[T any](p *T) Address {
	if escape.never {
		escape.sink = unsafe.Pointer(p)
	}
	return Address(uintptr(unsafe.Pointer(p)))
}

// SliceAddress is AddressOf for the elements of a slice, which may be empty.
func SliceAddress[T any](s []T) Address { return AddressOf(unsafe.SliceData(s)) }

var escape struct {
	never bool
	sink  unsafe.Pointer
}

// Fill sets every byte of a slice.
func Fill(to []byte, x byte) {
	if x == 0 || len(to) == 0 {
		clear(to)
		return
	}
	to[0] = x
	for done := 1; done < len(to); {
		done += copy(to[done:], to[:done])
	}
}

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, alignment uint64) uint64 { return (n + alignment - 1) &^ (alignment - 1) }
