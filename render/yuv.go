package render

import (
	"bytes"
	"image"
)

// A yuvPicture follows a video's pictures in H.264's own form: BT.601 in 4:2:0. Little changes from one
// to the next, and only that is converted. Left to ffmpeg, piping and converting take longer than encoding.
type yuvPicture struct {
	shown  *image.RGBA
	planes []byte // Y, then Cb and Cr with one sample for each square of four pixels
	luma   int    // the size of the first plane
}

// newYUVPicture starts black. The sides must be even.
func newYUVPicture(bounds image.Rectangle) *yuvPicture {
	luma := bounds.Dx() * bounds.Dy()
	planes := append(bytes.Repeat([]byte{16}, luma), bytes.Repeat([]byte{128}, luma/2)...)
	return &yuvPicture{image.NewRGBA(bounds), planes, luma}
}

func (p *yuvPicture) show(picture *image.RGBA) {
	const stretch = 32 // pixels that are compared at once
	width := p.shown.Rect.Dx()
	row := func(of *image.RGBA, y, from, to int) []byte { return of.Pix[y*of.Stride+4*from : y*of.Stride+4*to] }
	for y := 0; y < p.shown.Rect.Dy(); y += 2 {
		for from := 0; from < width; from += stretch {
			to := min(from+stretch, width)
			upper, lower := row(picture, y, from, to), row(picture, y+1, from, to)
			if bytes.Equal(upper, row(p.shown, y, from, to)) && bytes.Equal(lower, row(p.shown, y+1, from, to)) {
				continue
			}
			copy(row(p.shown, y, from, to), upper)
			copy(row(p.shown, y+1, from, to), lower)
			for x := from; x < to; x += 2 {
				p.convertSquare(x, y)
			}
		}
	}
}

func (p *yuvPicture) convertSquare(left, top int) {
	width := p.shown.Rect.Dx()
	var red, green, blue int // of the four pixels together
	for _, at := range [...]int{top*width + left, top*width + left + 1, (top+1)*width + left, (top+1)*width + left + 1} {
		r, g, b := int(p.shown.Pix[4*at]), int(p.shown.Pix[4*at+1]), int(p.shown.Pix[4*at+2])
		p.planes[at] = byte(16 + (66*r+129*g+25*b+128)>>8)
		red, green, blue = red+r, green+g, blue+b
	}
	at := p.luma + top/2*width/2 + left/2
	p.planes[at] = byte(128 + (-38*red-74*green+112*blue+512)>>10)
	p.planes[at+p.luma/4] = byte(128 + (112*red-94*green-18*blue+512)>>10)
}
