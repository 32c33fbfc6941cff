// Package chart draws this project's charts in one style, as SVG or PNG.
package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/breakout/breakout/internal/stats"
)

// Style is how a series is drawn.
type Style int

// The styles. Spread is a band around a Line, and bars on Marks.
const (
	Line Style = iota
	Dashed
	Marks
	Dots // faint, for the single runs behind a mean
)

// Point is a value with its spread to either side.
type Point struct {
	X, Y, Spread float64
	Shift        float64 // how far the middle of the spread lies above Y
}

// Between is the point at x for an estimate with its interval, if it has one.
func Between(x float64, i stats.Interval) Point {
	if i.Ends() == nil {
		return Point{X: x, Y: i.Mean}
	}
	return Point{X: x, Y: i.Mean, Spread: (i.High - i.Low) / 2, Shift: (i.High+i.Low)/2 - i.Mean}
}

// Series is one line or one set of marks. Points that cannot be drawn are left out.
type Series struct {
	Label  string // empty keeps it out of the legend
	Style  Style
	Color  int // an index into the palette or the Shades, or Grey or Black
	Points []Point
}

// Level is a horizontal line. Its label stands to the right of the data.
type Level struct {
	Label      string
	Y          float64
	LabelBelow bool
}

// Chart is a set of series on common axes.
type Chart struct {
	Title, X, Y string
	LogY, Large bool
	Categories  []string           // if set, the names of X = 0, 1, 2…
	XLabels     map[float64]string // if set, the only ticks on the X axis
	Shades      int                // if set, the colours are this many steps from light to dark, for values that have an order
	Series      []Series
	Levels      []Level
}

func (c Chart) plot() (*plot.Plot, legend) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.X, c.Y
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		sans(style, 9)
	}
	sans(&p.Title.TextStyle, 12)
	p.Title.Padding, p.X.Label.Padding, p.Y.Label.Padding = 8, 4, 4
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks{}, ticks{}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{232}, color.Gray{232}
	p.Add(grid)

	for _, level := range c.Levels {
		p.Add(level)
	}
	var entries legend
	for _, s := range c.Series {
		s.Points = slices.DeleteFunc(slices.Clone(s.Points), func(at Point) bool {
			sum := at.X + at.Y + at.Spread
			return math.IsNaN(sum) || math.IsInf(sum, 0) || c.LogY && at.Y <= 0
		})
		if len(s.Points) == 0 {
			continue
		}
		if drawn := s.addTo(p, c); s.Label != "" {
			entries.add(s.Label, drawn)
		}
	}
	c.frame(p)
	return p, entries
}

// frame widens the axes a little, and leaves room for the levels' labels.
func (c Chart) frame(p *plot.Plot) {
	const side, foot, top = 0.03, 0.07, 0.07
	var labelWidth vg.Length
	for _, level := range c.Levels {
		labelWidth = max(labelWidth, labelStretch*p.Y.Tick.Label.Width(level.Label))
	}
	dataWidth := c.size().X - legendIndent - labelWidth
	p.X.Min, p.X.Max = widen(p.X.Min, p.X.Max, side, side+float64(labelWidth/dataWidth)*(1+2*side))
	if c.XLabels != nil {
		p.X.Tick.Marker = labelledTicks(c.XLabels)
	}
	if c.Categories != nil {
		p.X.Min, p.X.Max = -0.5, float64(len(c.Categories))-0.5
		p.X.Tick.Marker = categoryTicks(c.Categories)
	}
	if !c.LogY || p.Y.Min > p.Y.Max {
		p.Y.Min, p.Y.Max = widen(p.Y.Min, p.Y.Max, foot, top)
		return
	}
	low, high := widen(math.Log(p.Y.Min), math.Log(p.Y.Max), foot, top)
	p.Y.Min, p.Y.Max = math.Exp(low), math.Exp(high)
	p.Y.Scale = plot.LogScale{}
	p.Y.Tick.Marker = ticks{log: true}
}

// widen adds shares of a range to its ends.
func widen(low, high, below, above float64) (float64, float64) {
	if !(low <= high) {
		return 0, 1
	}
	span := high - low
	if span <= 1e-9*math.Abs(high) {
		span = max(math.Abs(high), 1)
	}
	return low - below*span, high + above*span
}

func sans(style *text.Style, size vg.Length) {
	style.Font.Variant, style.Font.Size = "Sans", size
	style.Color = color.Gray{40}
}
