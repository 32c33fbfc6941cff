package chart

import (
	"bytes"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Figure is charts side by side, in one picture.
type Figure []Chart

const chartsPerRow = 3

// legendIndent is about the width of the Y axis.
const legendIndent vg.Length = 50

// size is in points, without the legend.
func (c Chart) size() vg.Point {
	if c.Large {
		return vg.Point{X: 520, Y: 350}
	}
	return vg.Point{X: 400, Y: 270}
}

func (f Figure) size(perRow int) (width, height vg.Length) {
	for row := range slices.Chunk(f, perRow) {
		rowWidth, rowHeight := row.rowSize()
		width, height = max(width, rowWidth), height+rowHeight
	}
	return width, height
}

func (f Figure) rowSize() (width, height vg.Length) {
	for _, c := range f {
		width += c.size().X
		_, entries := c.plot()
		height = max(height, c.size().Y+entries.height(c.size().X-legendIndent)+4)
	}
	return width, height
}

// SVG draws the figure as a standalone file.
func (f Figure) SVG() ([]byte, error) {
	svg, err := f.draw(vgsvg.New(f.size(chartsPerRow)), chartsPerRow)
	// Without fallbacks, a browser that lacks the font takes a serif one.
	return bytes.ReplaceAll(svg, []byte("Liberation Sans"), []byte("Liberation Sans,Arial,Helvetica,sans-serif")), err
}

// PNG draws the figure as a picture.
func (f Figure) PNG() ([]byte, error) {
	return f.draw(vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(f.size(chartsPerRow)), vgimg.UseDPI(180))}, chartsPerRow)
}

func (f Figure) draw(canvas vg.CanvasWriterTo, perRow int) ([]byte, error) {
	width, height := f.size(perRow)
	panel := draw.New(canvas)
	panel.FillPolygon(color.White, []vg.Point{{}, {X: width}, {X: width, Y: height}, {Y: height}})
	for row := range slices.Chunk(f, perRow) {
		panel.Min.X = 0
		for _, c := range row {
			panel.Max.X = panel.Min.X + c.size().X
			p, entries := c.plot()
			p.Draw(draw.Crop(panel, 6, -14, panel.Max.Y-c.size().Y+6, -8))
			entries.draw(draw.Crop(panel, legendIndent, 0, 0, -c.size().Y))
			panel.Min.X = panel.Max.X
		}
		_, rowHeight := row.rowSize()
		panel.Max.Y -= rowHeight
	}
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}
