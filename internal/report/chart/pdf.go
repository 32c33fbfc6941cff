package chart

import (
	"bytes"
	"image/color"
	"regexp"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// A PDF's second line is any four bytes outside ASCII. Ours has its own, to be told from other people's.
const theirMark, ourMark = "%µ¶", "%ßø"

// PDF draws the figure as a page of its own size, with its fonts embedded.
func (f Figure) PDF() ([]byte, error) {
	const perRow = 2 // more would be too small to read at a paper's width
	data, err := f.draw(pdfCanvas{vgpdf.New(f.size(perRow))}, perRow)
	return bytes.Replace(data, []byte(theirMark), []byte(ourMark), 1), err
}

// IsOurPDF reports whether a file starts as those of Figure.PDF do.
var IsOurPDF = regexp.MustCompile(`^%PDF-1\.\d\n` + ourMark).Match

// pdfCanvas mends two faults of vgpdf's.
type pdfCanvas struct{ *vgpdf.Canvas }

// straight gives its colour without the alpha multiplied in, which vgpdf would apply a second time.
type straight color.NRGBA

func (s straight) RGBA() (r, g, b, a uint32) { return color.RGBA(s).RGBA() }

func (c pdfCanvas) SetColor(ink color.Color) {
	if ink != nil {
		ink = straight(color.NRGBAModel.Convert(ink).(color.NRGBA))
	}
	c.Canvas.SetColor(ink)
}

// FillString draws outlines where the text is not in Windows-1252, which is all that vgpdf's fonts hold.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if encoded, err := charmap.Windows1252.NewEncoder().String(text); err == nil {
		c.Canvas.FillString(face, at, encoded)
		return
	}
	for _, letter := range text {
		c.Fill(outline(face, at, letter))
		at.X += face.Width(string(letter))
	}
}

func outline(face font.Face, at vg.Point, letter rune) (path vg.Path) {
	const em = 1024
	glyph, _ := face.Face.GlyphIndex(nil, letter) // a letter that the font lacks is a box
	segments, _ := face.Face.LoadGlyph(nil, glyph, fixed.I(em), nil)
	var last vg.Point
	for _, s := range segments {
		var points [len(s.Args)]vg.Point
		for i, p := range s.Args {
			points[i] = at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(fixed.I(em))))
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(points[0])
		case sfnt.SegmentOpLineTo:
			path.Line(points[0])
		default: // TrueType's curves are quadratic, and a PDF's cubic
			pull := points[0].Scale(2)
			path.CubeTo(last.Add(pull).Scale(1.0/3), points[1].Add(pull).Scale(1.0/3), points[1])
		}
		last = path[len(path)-1].Pos
	}
	return path
}
