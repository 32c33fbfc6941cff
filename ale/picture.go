package ale

import (
	"bytes"
	"image"
	"image/color"
	"slices"
)

// picture mirrors the console's screen. Few rows change in a frame, so only those are converted.
type picture struct {
	width, height int
	indices, gray []byte
	grayOf        [256]byte
	palette       color.Palette
}

func newPicture(width, height int, grayOf, rgbOf []byte) picture {
	p := picture{
		width: width, height: height, grayOf: [256]byte(grayOf),
		indices: make([]byte, width*height), gray: bytes.Repeat(grayOf[:1], width*height),
	}
	for ; len(rgbOf) > 0; rgbOf = rgbOf[3:] {
		p.palette = append(p.palette, color.RGBA{rgbOf[0], rgbOf[1], rgbOf[2], 255})
	}
	return p
}

func (p *picture) show(screen []byte) {
	for at := 0; at < len(screen); at += p.width {
		row := screen[at:][:p.width]
		if bytes.Equal(row, p.indices[at:][:p.width]) {
			continue
		}
		copy(p.indices[at:], row)
		gray := p.gray[at:][:len(row)]
		for x, index := range row {
			gray[x] = p.grayOf[index]
		}
	}
}

// Size is the screen's size in pixels.
func (e *Emulator) Size() (width, height int) { return e.picture.width, e.picture.height }

// FramesPerSecond is the console's own speed: 50 for a PAL cartridge, and otherwise 60.
func (e *Emulator) FramesPerSecond() int {
	const palLines = 250 // ALE gives a PAL screen this many, and no other
	if e.picture.height == palLines {
		return 50
	}
	return 60
}

// Gray copies the screen's brightness, row by row, into to.
func (e *Emulator) Gray(to []byte) { copy(to, e.picture.gray) }

// Screen returns a copy of the screen in colour.
func (e *Emulator) Screen() *image.Paletted {
	screen := image.NewPaletted(image.Rect(0, 0, e.picture.width, e.picture.height), slices.Clone(e.picture.palette))
	copy(screen.Pix, e.picture.indices)
	return screen
}
