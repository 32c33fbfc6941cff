//go:build !(amd64 || arm64) || noasm

package kernel

const (
	useAssembly  = false
	assemblyName = ""
)

// UsePortable has nothing to switch in this build.
func UsePortable() {}

// These names keep the dispatch in kernel.go free of build tags.
var (
	rectifyAsm   = rectifyGo
	numberAsm    = numberGo
	productsAsm  = productsGo
	gatherAsm    = gatherGo
	scatterAsm   = scatterGo
	outerAsm     = outerGo
	dotsAsm      = dotsGo
	adamAsm      = adamGo
	heavyBallAsm = heavyBallGo
)
