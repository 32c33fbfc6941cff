//go:build !amd64 || noasm

package kernel

const useAssembly = false

// UsePortable has nothing to switch in this build.
func UsePortable() {}

// These names keep the dispatch in kernel.go free of build tags.
var (
	rectifyAVX   = rectifyGo
	numberAVX    = numberGo
	productsAVX  = productsGo
	gatherAVX    = gatherGo
	scatterAVX   = scatterGo
	outerAVX     = outerGo
	dotsAVX      = dotsGo
	adamAVX      = adamGo
	heavyBallAVX = heavyBallGo
	burnAVX      func(rounds int) int
)
