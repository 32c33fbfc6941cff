// Package chart draws this project's charts in one style, as SVG or PNG.
package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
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
	Color  int // an index into the palette, or Grey
	Points []Point
}

// Level is a labelled horizontal line, or a band if To is above From.
type Level struct {
	Label     string
	From, To  float64
	LabelLeft bool
}

// Note is two lines of text at the foot of the chart. Crowded notes take turns on two rows.
type Note struct {
	X    float64
	Text string
}

// Chart is a set of series on common axes.
type Chart struct {
	Title, X, Y string
	LogY        bool
	LegendLeft  bool
	Series      []Series
	Levels      []Level
	Notes       []Note
}

// Grey is the colour of what is only there for reference.
const Grey = -1

// Okabe and Ito's colours, which stay apart for colour-blind readers.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255},
}

func shade(index int, alpha uint8) color.NRGBA {
	c := color.NRGBA{105, 110, 120, 255}
	if index != Grey {
		c = palette[index%len(palette)]
	}
	c.A = alpha
	return c
}

// Hex is a palette colour for CSS.
func Hex(index int) string {
	c := shade(index, 255)
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

const width, height = 400, 270 // points

// SVG draws the chart as a standalone file.
func (c Chart) SVG() ([]byte, error) {
	canvas := vgsvg.New(width, height)
	svg, err := c.draw(canvas)
	// Without fallbacks, a browser that lacks the font takes a serif one.
	return bytes.ReplaceAll(svg, []byte("Liberation Sans"), []byte("Liberation Sans,Arial,Helvetica,sans-serif")), err
}

// PNG draws the chart as a picture.
func (c Chart) PNG() ([]byte, error) {
	return c.draw(vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(180))})
}

func (c Chart) draw(canvas vg.CanvasWriterTo) ([]byte, error) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.X, c.Y
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		sans(style, 9)
	}
	sans(&p.Title.TextStyle, 12)
	p.Title.Padding, p.X.Label.Padding, p.Y.Label.Padding = 8, 4, 4
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.Padding = true, c.LegendLeft, 4, 2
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
		s.addTo(p, c.LogY)
	}
	p.Add(notes(c.Notes))
	c.frame(p, legendRows)

	whole := draw.New(canvas)
	whole.FillPolygon(color.White, []vg.Point{{}, {X: width}, {X: width, Y: height}, {Y: height}})
	p.Draw(draw.Crop(whole, 6, -14, 6, -8))
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

// frame widens the axes a little, and leaves room at the top for the legend.
func (c Chart) frame(p *plot.Plot, legendRows int) {
	widen := func(low, high, below, above float64) (float64, float64) {
		if !(low <= high) {
			return 0, 1
		}
		span := high - low
		if span <= 1e-9*math.Abs(high) {
			span = max(math.Abs(high), 1)
		}
		return low - below*span, high + above*span
	}
	room := 0.08 + 0.08*float64(legendRows)
	side, foot := 0.02, 0.04
	if len(c.Notes) > 0 {
		side, foot = 0.08, 0.22+0.2*float64(min(len(c.Notes)/5, 1))
	}
	p.X.Min, p.X.Max = widen(p.X.Min, p.X.Max, side, side)
	if !c.LogY || p.Y.Min > p.Y.Max {
		p.Y.Min, p.Y.Max = widen(p.Y.Min, p.Y.Max, foot, room)
		return
	}
	low, high := widen(math.Log(p.Y.Min), math.Log(p.Y.Max), foot, room)
	p.Y.Min, p.Y.Max, p.Y.Scale, p.Y.Tick.Marker = math.Exp(low), math.Exp(high), plot.LogScale{}, ticks{log: true}
}

func sans(style *text.Style, size vg.Length) {
	style.Font.Variant, style.Font.Size, style.Color = "Sans", size, color.Gray{40}
}
