//go:build !noasm

package kernel

const assemblyName = "neon"

var useAssembly = true // every Arm64 has NEON

// keptFirst has, for each mask of four floats, the shuffle of bytes that moves those floats to the front.
var keptFirst = func() (table [16][16]uint8) {
	for mask := range table {
		for i := range table[mask] {
			table[mask][i] = 4*setBits[mask][i/4] + uint8(i%4)
		}
	}
	return table
}()

func rectifyAsm(ends []uint32, channel []uint8, value, y []float32, width, used int) {
	compressNEON(ends, channel, value, y, width, used, &setBits, &keptFirst)
}

//go:noescape
func compressNEON(ends []uint32, channel []uint8, value, y []float32, width, used int, table *[256][8]uint8, shuffles *[16][16]uint8)

// numberAsm has nothing to gain from vectors.
func numberAsm(numbers, idOf, last, ids []uint32, stride, first, next int) int {
	return numberGo(numbers, idOf, last, ids, stride, first, next)
}
