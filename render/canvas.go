package render

import (
	"image"
	"image/color"
	"image/draw"
	"sort"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// canvas is a picture with the few strokes that a Painter needs.
type canvas struct {
	picture                    *image.RGBA
	tiny, small, medium, large font.Face
}

func (c *canvas) loadFonts() {
	if c.tiny == nil {
		c.tiny, c.small, c.medium, c.large = face(11), face(14), face(20), face(44)
	}
}

func (c *canvas) resize(size image.Rectangle) {
	if c.picture == nil || c.picture.Rect != size {
		c.picture = image.NewRGBA(size)
	}
}

func face(size float64) font.Face {
	parsed, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		panic(err) // the font is compiled in
	}
	f, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72, Hinting: font.HintingFull})
	if err != nil {
		panic(err)
	}
	return f
}

func (c *canvas) fill(r image.Rectangle, with color.RGBA) {
	draw.Draw(c.picture, r, image.NewUniform(with), image.Point{}, draw.Src)
}

// text draws from x along the baseline y, and returns where it ends.
func (c *canvas) text(f font.Face, x, y int, with color.RGBA, text string) int {
	d := font.Drawer{Dst: c.picture, Src: image.NewUniform(with), Face: f, Dot: fixed.P(x, y)}
	d.DrawString(text)
	return d.Dot.X.Ceil()
}

func (c *canvas) width(f font.Face, text string) int { return font.MeasureString(f, text).Ceil() }

// textRight draws so that the text ends at x, and returns where it starts.
func (c *canvas) textRight(f font.Face, x, y int, with color.RGBA, text string) int {
	start := x - c.width(f, text)
	c.text(f, start, y, with, text)
	return start
}

// fitStart keeps as much of a text's start as fits in a width.
func (c *canvas) fitStart(f font.Face, text string, width int) string {
	return c.fit(f, text, width, func(letters []rune, kept int) string { return string(letters[:kept]) + "…" })
}

// fitEnd keeps the end, which is what tells paths apart.
func (c *canvas) fitEnd(f font.Face, text string, width int) string {
	return c.fit(f, text, width, func(letters []rune, kept int) string { return "…" + string(letters[len(letters)-kept:]) })
}

func (c *canvas) fit(f font.Face, text string, width int, shorten func(letters []rune, kept int) string) string {
	if c.width(f, text) <= width {
		return text
	}
	letters := []rune(text)
	kept := sort.Search(len(letters), func(n int) bool { return c.width(f, shorten(letters, n+1)) > width })
	return shorten(letters, kept)
}

// colorIn looks each colour up once. Package draw does so for every pixel.
func colorIn(from *image.Paletted) *image.RGBA {
	var colors [256][4]byte
	for i, entry := range from.Palette[:min(len(from.Palette), len(colors))] {
		r, g, b, _ := entry.RGBA()
		colors[i] = [4]byte{byte(r >> 8), byte(g >> 8), byte(b >> 8), 255}
	}
	colored := image.NewRGBA(image.Rectangle{Max: from.Rect.Size()})
	for y := range from.Rect.Dy() {
		for x, index := range from.Pix[y*from.Stride:][:from.Rect.Dx()] {
			*(*[4]byte)(colored.Pix[y*colored.Stride+4*x:]) = colors[index]
		}
	}
	return colored
}

// enlarge scales without smoothing, and copies the rows that repeat. The general scaler takes much of
// a frame's 16 ms.
func (c *canvas) enlarge(to image.Rectangle, from *image.RGBA) {
	columns := make([]int, to.Dx())
	for x := range columns {
		columns[x] = x * from.Rect.Dx() / to.Dx()
	}
	var above []byte
	aboveY := -1
	for y := range to.Dy() {
		row := c.picture.Pix[c.picture.PixOffset(to.Min.X, to.Min.Y+y):][:4*to.Dx()]
		fromY := y * from.Rect.Dy() / to.Dy()
		if fromY == aboveY {
			copy(row, above)
			continue
		}
		source := from.Pix[fromY*from.Stride:]
		for x, column := range columns {
			*(*[4]byte)(row[4*x:]) = [4]byte(source[4*column:])
		}
		above, aboveY = row, fromY
	}
}
