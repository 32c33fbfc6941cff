package chart

import (
	"image/color"
	"math"

	hues "gonum.org/v1/plot/palette"
)

// The colours outside the palette.
const (
	Grey  = -1 // for what is only there for reference
	Black = -2 // for data among coloured fits
)

var grey = color.NRGBA{105, 110, 120, 255}

// Okabe and Ito's colours, which stay apart for colour-blind readers.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255},
}

// ramp darkens steadily, so that its order shows without colour too.
var ramp = []color.NRGBA{{240, 175, 30, 255}, {215, 80, 80, 255}, {130, 50, 160, 255}, {15, 35, 100, 255}}

func (c Chart) color(index int) color.NRGBA {
	switch {
	case index == Grey:
		return grey
	case index == Black:
		return color.NRGBA{30, 30, 35, 255}
	case c.Shades < 2 && index < len(palette):
		return palette[index]
	case c.Shades < 2:
		// Turning by the golden ratio never comes back to a hue.
		_, hue := math.Modf(float64(index) / math.Phi)
		return color.NRGBAModel.Convert(hues.HSVA{H: hue, S: 0.85, V: 0.5 + 0.15*float64(index%3), A: 1}).(color.NRGBA)
	}
	along := float64(index) / float64(c.Shades-1) * float64(len(ramp)-1)
	stop := min(int(along), len(ramp)-2)
	mix := func(from, to uint8) uint8 {
		return uint8(float64(from) + (along-float64(stop))*(float64(to)-float64(from)))
	}
	from, to := ramp[stop], ramp[stop+1]
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}

func faded(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}
