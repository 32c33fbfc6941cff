package render

import (
	"bytes"
	"image"
	"image/gif"
	"io"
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
			Image: []*image.Paletted{Difference(shown, picture)}, Delay: []int{gifDelay}, Disposal: []byte{gif.DisposalNone},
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
