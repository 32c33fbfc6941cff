package fast

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// largeFloats asks for huge pages, since every update sweeps megabytes of weights.
func largeFloats(n int) []float32 {
	floats := make([]float32, n)
	// Only advice: without it the same work is a little slower.
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&floats[0])), 4*n), unix.MADV_HUGEPAGE)
	return floats
}
