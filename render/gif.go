package render

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/gif"
	"io"
	"maps"
	"slices"
)

// A GIF's delays are whole hundredths of a second. Every third frame fits that exactly, and still
// shows the sprites that flicker on alternate frames.
const (
	gifStride = 3
	gifDelay  = 100 * gifStride / FramesPerSecond
)

const (
	gifHeaderBytes = 13
	gifLoopForever = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	gifTrailer     = "\x3b"
)

// WriteGIF writes the frames as a looping GIF at 20 frames a second, one at a time.
func WriteGIF(w io.Writer, frames Frames) error {
	var (
		shown   *image.RGBA
		encoded bytes.Buffer
		count   int
	)
	for paint := range frames {
		count++
		if count%gifStride != 1 {
			continue
		}
		picture := paint()
		first := shown == nil
		if first {
			shown = image.NewRGBA(picture.Rect)
		}
		if picture.Rect != shown.Rect {
			return errResized
		}
		// The standard encoder wants all frames at once. So each is encoded as a file of its own, and
		// the blocks between that file's header and trailer are passed on.
		encoded.Reset()
		err := gif.EncodeAll(&encoded, &gif.GIF{
			Image: []*image.Paletted{difference(shown, picture)}, Delay: []int{gifDelay}, Disposal: []byte{gif.DisposalNone},
			Config: image.Config{Width: picture.Rect.Max.X, Height: picture.Rect.Max.Y},
		})
		if err != nil {
			return err
		}
		header := encoded.Next(gifHeaderBytes)
		blocks := encoded.Next(encoded.Len() - len(gifTrailer))
		if first {
			blocks = slices.Concat(header, []byte(gifLoopForever), blocks)
		}
		if _, err := w.Write(blocks); err != nil {
			return err
		}
	}
	if shown == nil {
		return errNoFrames
	}
	_, err := io.WriteString(w, gifTrailer)
	return err
}

// difference returns the pixels in which picture differs from shown, with the rest transparent,
// and copies them to shown.
func difference(shown, picture *image.RGBA) *image.Paletted {
	type change struct {
		x, y int
		to   color.RGBA
	}
	var changes []change
	counts := map[color.RGBA]int{}
	bounds := image.Rectangle{}
	for y := picture.Rect.Min.Y; y < picture.Rect.Max.Y; y++ {
		before := shown.Pix[shown.PixOffset(shown.Rect.Min.X, y):][:4*shown.Rect.Dx()]
		after := picture.Pix[picture.PixOffset(picture.Rect.Min.X, y):][:len(before)]
		if bytes.Equal(before, after) {
			continue
		}
		for i := 0; i < len(after); i += 4 {
			if [4]byte(before[i:]) != [4]byte(after[i:]) {
				c := change{picture.Rect.Min.X + i/4, y, color.RGBA{after[i], after[i+1], after[i+2], 255}}
				changes = append(changes, c)
				bounds = bounds.Union(image.Rect(c.x, y, c.x+1, y+1))
				counts[c.to]++
			}
		}
		copy(before, after)
	}
	if bounds.Empty() {
		bounds = image.Rectangle{picture.Rect.Min, picture.Rect.Min.Add(image.Pt(1, 1))}
	}

	// The commonest colours are exact. The rest, the soft edges of letters, take the nearest.
	colors := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], bytes.Compare([]byte{a.R, a.G, a.B}, []byte{b.R, b.G, b.B}))
	})
	palette := color.Palette{color.RGBA{}}
	index := map[color.RGBA]uint8{}
	for _, c := range colors {
		if len(palette) < 256 {
			index[c] = uint8(len(palette))
			palette = append(palette, c)
		} else {
			index[c] = uint8(1 + palette[1:].Index(c))
		}
	}
	frame := image.NewPaletted(bounds, palette)
	for _, c := range changes {
		frame.SetColorIndex(c.x, c.y, index[c.to])
	}
	return frame
}
