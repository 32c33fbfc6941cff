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
type Point struct{ X, Y, Spread float64 }

// Series is one line or one set of marks. Points that cannot be drawn are left out.
type Series struct {
	Label  string // empty keeps it out of the legend
	Style  Style
	Color  int // an index into the palette or the Shades, or Grey
	Points []Point
}

// Level is a labelled horizontal line, or a band if To is above From.
type Level struct {
	Label                 string
	From, To              float64
	LabelLeft, LabelBelow bool
}

// Note is two lines of text at the foot of the chart.
type Note struct {
	X    float64
	Text string
}

// Chart is a set of series on common axes.
type Chart struct {
	Title, X, Y             string
	LogY, Large             bool
	LegendLeft, LegendBelow bool
	RightRoom               float64  // a share of the X range to leave free, for the labels of Levels
	Categories              []string // if set, the names of X = 0, 1, 2…
	Shades                  int      // if set, the colours are this many steps from light to dark, for values that have an order
	Series                  []Series
	Levels                  []Level
	Notes                   []Note
	NotesTitle              string
}

func (c Chart) plot() *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.X, c.Y
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		sans(style, 9)
	}
	sans(&p.Title.TextStyle, 12)
	p.Title.Padding, p.X.Label.Padding, p.Y.Label.Padding = 8, 4, 4
	p.Legend.Top, p.Legend.Left = !c.LegendBelow, c.LegendLeft
	p.Legend.XOffs = 4
	p.Legend.Padding = 2
	if !c.LegendLeft {
		p.Legend.XOffs = -4
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks{}, ticks{}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{232}, color.Gray{232}
	p.Add(grid)

	for _, level := range c.Levels {
		p.Add(level)
	}
	legendRows := 0
	for _, s := range c.Series {
		s.Points = slices.DeleteFunc(slices.Clone(s.Points), func(at Point) bool {
			sum := at.X + at.Y + at.Spread
			return math.IsNaN(sum) || math.IsInf(sum, 0) || c.LogY && at.Y <= 0
		})
		if len(s.Points) == 0 {
			continue
		}
		if s.Label != "" {
			legendRows++
		}
		s.addTo(p, c)
	}
	p.Add(notes{c.NotesTitle, c.Notes})
	c.frame(p, legendRows)
	return p
}

// frame widens the axes a little, and leaves room for the notes and for a short legend at the top.
func (c Chart) frame(p *plot.Plot, legendRows int) {
	const mostRows = 3 // a longer legend is for curves, which leave a corner free
	side, foot, top := 0.02, 0.04, 0.08
	if !c.LegendBelow && legendRows <= mostRows {
		top += 0.08 * float64(legendRows)
	}
	if len(c.Notes) > 0 {
		side, foot = 0.05, 0.22
	}
	p.X.Min, p.X.Max = widen(p.X.Min, p.X.Max, side, side+c.RightRoom)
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
