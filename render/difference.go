package render

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"
)

// A streak is changed pixels of one colour, side by side.
type streak struct {
	image.Rectangle
	color color.RGBA
}

// Difference returns the pixels in which picture differs from shown, with the rest transparent, and
// copies them to shown. If none differs, it is one transparent pixel, with no other colour in its palette.
func Difference(shown, picture *image.RGBA) *image.Paletted {
	streaks := changedStreaks(shown, picture)
	bounds := image.Rectangle{}
	counts := map[color.RGBA]int{}
	for _, s := range streaks {
		bounds = bounds.Union(s.Rectangle)
		counts[s.color] += s.Dx()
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
	for _, s := range streaks {
		pixels, entry := frame.Pix[frame.PixOffset(s.Min.X, s.Min.Y):][:s.Dx()], index[s.color]
		for x := range pixels {
			pixels[x] = entry
		}
	}
	return frame
}

func changedStreaks(shown, picture *image.RGBA) (streaks []streak) {
	for y := picture.Rect.Min.Y; y < picture.Rect.Max.Y; y++ {
		before := shown.Pix[shown.PixOffset(shown.Rect.Min.X, y):][:4*shown.Rect.Dx()]
		after := picture.Pix[picture.PixOffset(picture.Rect.Min.X, y):][:len(before)]
		const stretch = 4 * 32 // most of a row is as it was, and long stretches compare quickly
		for start := 0; start < len(after); start += stretch {
			end := min(start+stretch, len(after))
			if bytes.Equal(before[start:end], after[start:end]) {
				continue
			}
			for i := start; i < end; i += 4 {
				if [4]byte(before[i:]) == [4]byte(after[i:]) {
					continue
				}
				x, to := picture.Rect.Min.X+i/4, color.RGBA{after[i], after[i+1], after[i+2], 255}
				if last := len(streaks) - 1; last >= 0 && streaks[last].color == to && streaks[last].Max == image.Pt(x, y+1) {
					streaks[last].Max.X++
				} else {
					streaks = append(streaks, streak{image.Rect(x, y, x+1, y+1), to})
				}
			}
			copy(before[start:end], after[start:end])
		}
	}
	return streaks
}
