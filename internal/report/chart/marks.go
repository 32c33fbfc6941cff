package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var dashes = []vg.Length{4, 3}

func (s Series) addTo(p *plot.Plot, logY bool) {
	xys, spreads := make(plotter.XYs, len(s.Points)), make(plotter.YErrors, len(s.Points))
	outline := make(plotter.XYs, 2*len(s.Points))
	for i, at := range s.Points {
		xys[i], spreads[i].Low, spreads[i].High = plotter.XY{X: at.X, Y: at.Y}, at.Spread, at.Spread
		if logY {
			spreads[i].Low = min(at.Spread, 0.9*at.Y)
		}
		outline[i], outline[len(outline)-1-i] = plotter.XY{X: at.X, Y: at.Y + at.Spread}, plotter.XY{X: at.X, Y: at.Y - spreads[i].Low}
	}
	stroke := draw.LineStyle{Color: shade(s.Color, 255), Width: 1.3}
	glyph := draw.GlyphStyle{Color: stroke.Color, Radius: 2.8, Shape: draw.CircleGlyph{}}

	var drawn interface {
		plot.Plotter
		plot.Thumbnailer
	}
	switch {
	case s.Style == Dots:
		glyph.Color, glyph.Radius = shade(s.Color, 80), 1.6
		drawn = &plotter.Scatter{XYs: xys, GlyphStyle: glyph}
	case s.Style == Marks || len(xys) == 1:
		p.Add(&plotter.YErrorBars{XYs: xys, YErrors: spreads, LineStyle: stroke, CapWidth: 6})
		drawn = &plotter.Scatter{XYs: xys, GlyphStyle: glyph}
	case s.Style == Dashed:
		stroke.Dashes, stroke.Width = dashes, 1
		drawn = &plotter.Line{XYs: xys, LineStyle: stroke}
	default:
		p.Add(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: shade(s.Color, 45)})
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
	style, from := p.Y.Tick.Label, y(l.From)
	style.Color, style.XAlign, style.YAlign = shade(Grey, 255), draw.XRight, draw.YBottom
	if l.To > l.From {
		to := y(l.To)
		c.FillPolygon(shade(Grey, 30), []vg.Point{{X: c.Min.X, Y: from}, {X: c.Max.X, Y: from}, {X: c.Max.X, Y: to}, {X: c.Min.X, Y: to}})
	} else {
		c.StrokeLine2(draw.LineStyle{Color: style.Color, Width: 0.8, Dashes: dashes}, c.Min.X, from, c.Max.X, from)
	}
	// A browser may set the label in a wider font.
	at := vg.Point{X: c.Max.X - style.Width(l.Label)/8, Y: from + 1}
	if l.LabelLeft {
		at.X, style.XAlign = c.Min.X+2, draw.XLeft
	}
	c.FillText(style, at, l.Label)
}

type notes []Note

func (all notes) Plot(c draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&c)
	style := p.X.Tick.Label
	style.Color, style.Font.Size, style.YAlign = shade(Grey, 255), 7, draw.YBottom
	for i, note := range all {
		row := vg.Length(i % 2 * min(len(all)/5, 1))
		c.FillText(style, vg.Point{X: x(note.X), Y: c.Min.Y + 2 + 19*row}, note.Text)
	}
}

// ticks puts about five round numbers on an axis. The stock ticks give three, and often odd ones.
type ticks struct{ log bool }

func (t ticks) Ticks(low, high float64) (all []plot.Tick) {
	add := func(value float64) {
		label := strconv.FormatFloat(value, 'g', 6, 64)
		if value >= 10_000 {
			label = strconv.FormatFloat(value/1000, 'g', 6, 64) + "k"
		}
		if value >= low && value <= high {
			all = append(all, plot.Tick{Value: value, Label: label})
		}
	}
	if t.log && high > 10*low {
		for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
			add(math.Pow(10, power))
			if high < 3000*low {
				add(3 * math.Pow(10, power))
			}
		}
		return all
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/7)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 7 {
			step *= factor
		}
	}
	for i := range 9 {
		add((math.Floor(low/step) + float64(i)) * step)
	}
	return all
}
