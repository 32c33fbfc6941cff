package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var dashes = []vg.Length{4, 3}

// addTo returns what stands for the series in a legend.
func (s Series) addTo(p *plot.Plot, c Chart) plot.Thumbnailer {
	xys := make(plotter.XYs, len(s.Points))
	spreads := make(plotter.YErrors, len(s.Points))
	outline := make(plotter.XYs, 2*len(s.Points)) // along the top of the band, and back along its foot
	for i, at := range s.Points {
		xys[i] = plotter.XY{X: at.X, Y: at.Y}
		spreads[i].Low, spreads[i].High = at.Spread-at.Shift, at.Spread+at.Shift
		if c.LogY {
			spreads[i].Low = min(spreads[i].Low, 0.9*at.Y)
		}
		outline[i] = plotter.XY{X: at.X, Y: at.Y + spreads[i].High}
		outline[len(outline)-1-i] = plotter.XY{X: at.X, Y: at.Y - spreads[i].Low}
	}
	ink := c.color(s.Color)
	bandAlpha := uint8(45)
	if c.Shades > 3 {
		bandAlpha = 24 // they pile up
	}
	stroke := draw.LineStyle{Color: ink, Width: 1.3}
	glyph := draw.GlyphStyle{Color: stroke.Color, Radius: 2.8, Shape: draw.CircleGlyph{}}

	var drawn interface {
		plot.Plotter
		plot.Thumbnailer
	}
	switch {
	case s.Style == Dots:
		glyph.Color = faded(ink, 90)
		glyph.Radius = 1.7
		drawn = &plotter.Scatter{XYs: xys, GlyphStyle: glyph}
	case s.Style == Marks || len(xys) == 1:
		p.Add(&plotter.YErrorBars{XYs: xys, YErrors: spreads, LineStyle: stroke, CapWidth: 6})
		drawn = &plotter.Scatter{XYs: xys, GlyphStyle: glyph}
	case s.Style == Dashed:
		stroke.Dashes = dashes
		stroke.Width = 1
		drawn = &plotter.Line{XYs: xys, LineStyle: stroke}
	default:
		p.Add(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: faded(ink, bandAlpha)})
		drawn = &plotter.Line{XYs: xys, LineStyle: stroke}
	}
	p.Add(drawn)
	return drawn
}

// labelStretch allows for a browser that sets a label in a wider font.
const labelStretch = 1.125

// DataRange implements plot.DataRanger.
func (l Level) DataRange() (xMin, xMax, yMin, yMax float64) {
	return math.Inf(1), math.Inf(-1), l.Y, l.Y
}

// Plot implements plot.Plotter.
func (l Level) Plot(c draw.Canvas, p *plot.Plot) {
	_, toY := p.Transforms(&c)
	y := toY(l.Y)
	c.StrokeLine2(draw.LineStyle{Color: grey, Width: 0.8, Dashes: dashes}, c.Min.X, y, c.Max.X, y)
	style := p.Y.Tick.Label
	style.Color = grey
	style.XAlign, style.YAlign = draw.XLeft, draw.YBottom
	at := vg.Point{X: c.Max.X - labelStretch*style.Width(l.Label), Y: y + 1}
	if l.LabelBelow {
		at.Y = y - 2
		style.YAlign = draw.YTop
	}
	c.FillText(style, at, l.Label)
}
