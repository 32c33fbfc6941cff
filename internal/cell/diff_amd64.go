//go:build !noasm

package cell

import (
	"golang.org/x/sys/cpu"

	"github.com/breakout/breakout/env"
)

var useAssembly = cpu.X86.HasAVX2

const frameSide = env.Side // for the assembly

//go:noescape
func diffAVX(changed *Changes, a, b *[frameSide * frameSide]byte)

//go:noescape
func diffPicturesAVX(changed *Changes, a, b *Picture)
