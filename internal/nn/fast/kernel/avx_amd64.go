//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT

// UsePortable switches to the Go twins for good, so that one test program can check both paths.
func UsePortable() { useAssembly = false }

// use512 selects AVX-512 for the busiest routines. They do the same operations on each float as the
// AVX2 ones, in fewer instructions, and give the same bits.
var use512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ

// setBits lists, for each 8-bit mask, the positions of its set bits.
var setBits = func() (table [256][8]uint8) {
	for mask := range table {
		found := table[mask][:0]
		for bit := range uint8(8) {
			if mask>>bit&1 == 1 {
				found = append(found, bit)
			}
		}
	}
	return table
}()

func rectifyAVX(ends []uint32, channel []uint8, value, y []float32, width, used int) {
	compressAVX(ends, channel, value, y, width, used, &setBits)
}

//go:noescape
func compressAVX(ends []uint32, channel []uint8, value, y []float32, width, used int, table *[256][8]uint8)

//go:noescape
func numberAVX(numbers, idOf, last, ids []uint32, stride, first, next int) int

//go:noescape
func productsAVX(p []float32, x *Sparse, ids []uint32, w []float32, width, ahead int)

//go:noescape
func gatherAVX(y, first, p []float32, index []uint32, base, fan, width int)

//go:noescape
func scatterAVX(dp, dy []float32, index []uint32, base, width int)

//go:noescape
func outerAVX(dw []float32, x *Sparse, ids []uint32, dp []float32, width int)

//go:noescape
func dotsAVX(dx []float32, x *Sparse, ids []uint32, dp, w []float32, ahead int)

//go:noescape
func adamAVX(w, m, v, grad []float32, step *AdamStep)

//go:noescape
func heavyBallAVX(w, m, grad []float32, rate, beta float32)

func burnAVX(rounds int) (perRound int)
