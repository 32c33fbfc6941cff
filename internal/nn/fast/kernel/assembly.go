//go:build (amd64 || arm64) && !noasm

package kernel

// UsePortable switches to the Go twins for good, so that one test program can check both paths.
func UsePortable() { useAssembly = false }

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

//go:noescape
func productsAsm(p []float32, x *Sparse, ids []uint32, w []float32, width, ahead int)

//go:noescape
func gatherAsm(y, first, p []float32, index []uint32, base, fan, width int)

//go:noescape
func scatterAsm(dp, dy []float32, index []uint32, base, width int)

//go:noescape
func outerAsm(dw []float32, x *Sparse, ids []uint32, dp []float32, width int)

//go:noescape
func dotsAsm(dx []float32, x *Sparse, ids []uint32, dp, w []float32, ahead int)

//go:noescape
func adamAsm(w, m, v, grad []float32, step *AdamStep)

//go:noescape
func heavyBallAsm(w, m, grad []float32, rate, beta float32)
