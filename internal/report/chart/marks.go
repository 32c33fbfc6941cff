package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var dashes = []vg.Length{4, 3}

func (s Series) addTo(p *plot.Plot, c Chart) {
	xys := make(plotter.XYs, len(s.Points))
	spreads := make(plotter.YErrors, len(s.Points))
	outline := make(plotter.XYs, 2*len(s.Points)) // along the top of the band, and back along its foot
	for i, at := range s.Points {
		xys[i] = plotter.XY{X: at.X, Y: at.Y}
		spreads[i].Low, spreads[i].High = at.Spread, at.Spread
		if c.LogY {
			spreads[i].Low = min(at.Spread, 0.9*at.Y)
		}
		outline[i] = plotter.XY{X: at.X, Y: at.Y + at.Spread}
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
	if s.Label != "" {
		p.Legend.Add(s.Label, drawn)
	}
}

// DataRange implements plot.DataRanger.
func (l Level) DataRange() (xMin, xMax, yMin, yMax float64) {
	return math.Inf(1), math.Inf(-1), l.From, max(l.From, l.To)
}

// Plot implements plot.Plotter.
func (l Level) Plot(c draw.Canvas, p *plot.Plot) {
	_, y := p.Transforms(&c)
	from := y(l.From)
	style := p.Y.Tick.Label
	style.Color = grey
	style.XAlign, style.YAlign = draw.XRight, draw.YBottom
	if l.To > l.From {
		to := y(l.To)
		c.FillPolygon(faded(grey, 30), []vg.Point{{X: c.Min.X, Y: from}, {X: c.Max.X, Y: from}, {X: c.Max.X, Y: to}, {X: c.Min.X, Y: to}})
	} else {
		c.StrokeLine2(draw.LineStyle{Color: style.Color, Width: 0.8, Dashes: dashes}, c.Min.X, from, c.Max.X, from)
	}
	// A browser may set the label in a wider font.
	at := vg.Point{X: c.Max.X - style.Width(l.Label)/8, Y: from + 2}
	if l.LabelLeft {
		at.X = c.Min.X + 2
		style.XAlign = draw.XLeft
	}
	if l.LabelBelow {
		at.Y = from - 3
		style.YAlign = draw.YTop
	}
	c.FillText(style, at, l.Label)
}

type notes struct {
	title string
	all   []Note
}

func (n notes) Plot(c draw.Canvas, p *plot.Plot) {
	if len(n.all) == 0 {
		return
	}
	x, _ := p.Transforms(&c)
	style := p.X.Tick.Label
	style.Color = grey
	style.Font.Size = 7
	style.YAlign = draw.YBottom
	foot := c.Min.Y + 2
	for _, note := range n.all {
		c.FillText(style, vg.Point{X: x(note.X), Y: foot}, note.Text)
	}
	c.FillText(style, vg.Point{X: c.Center().X, Y: foot + style.Height(n.all[0].Text) + 3}, n.title)
}
