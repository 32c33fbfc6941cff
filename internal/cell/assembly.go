//go:build (amd64 || arm64) && !noasm

package cell

import (
	"runtime"

	"golang.org/x/sys/cpu"

	"github.com/breakout/breakout/env"
)

var useAssembly = cpu.X86.HasAVX2 || runtime.GOARCH == "arm64"

const frameSide = env.Side // for the assembly

//go:noescape
func diffAsm(changed *Changes, a, b *[frameSide * frameSide]byte)

//go:noescape
func diffPicturesAsm(changed *Changes, a, b *Picture)
