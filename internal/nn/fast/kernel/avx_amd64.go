//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

const assemblyName = "avx2-fma"

var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT

// use512 selects AVX-512 for the busiest routines. They do the same operations on each float as the
// AVX2 ones, in fewer instructions, and give the same bits.
var use512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ

func rectifyAsm(ends []uint32, channel []uint8, value, y []float32, width, used int) {
	compressAVX(ends, channel, value, y, width, used, &setBits)
}

//go:noescape
func compressAVX(ends []uint32, channel []uint8, value, y []float32, width, used int, table *[256][8]uint8)

//go:noescape
func numberAsm(numbers, idOf, last, ids []uint32, stride, first, next int) int
