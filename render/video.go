package render

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"os/exec"
	"strings"
)

// FramesPerSecond is the rate of the pictures that a video is made from.
const FramesPerSecond = 60

// Frames yields each frame of a video as a function that paints it, so that a format which drops
// frames does not pay for them. The pictures must all have one size.
type Frames = iter.Seq[func() *image.RGBA]

var (
	errNoFrames = errors.New("a video needs at least one frame")
	errResized  = errors.New("a video's pictures must all have one size")
)

// WriteMP4 has ffmpeg encode the frames to the file at path, one at a time, as H.264.
func WriteMP4(path string, frames Frames) error {
	encoder, err := findEncoder()
	if err != nil {
		return err
	}
	var (
		process *exec.Cmd
		pipe    io.WriteCloser
		said    bytes.Buffer
		yuv     *yuvPicture
	)
	for paint := range frames {
		picture := paint()
		if process == nil {
			if picture.Rect.Dx()%2 != 0 || picture.Rect.Dy()%2 != 0 {
				return fmt.Errorf("H.264 needs even sides, and the pictures are %d×%d", picture.Rect.Dx(), picture.Rect.Dy())
			}
			yuv = newYUVPicture(picture.Rect)
			process = ffmpeg(encoder, picture.Rect.Size(), "-movflags", "+faststart", "-f", "mp4", "file:"+path)
			process.Stderr = &said
			if pipe, err = process.StdinPipe(); err == nil {
				err = process.Start()
			}
			if err != nil {
				return fmt.Errorf("cannot start ffmpeg: %w", err)
			}
		}
		if picture.Rect.Size() != yuv.shown.Rect.Size() {
			err = errResized
			break
		}
		yuv.show(picture)
		if _, err = pipe.Write(yuv.planes); err != nil {
			break
		}
	}
	if process == nil {
		return errNoFrames
	}
	closeErr := pipe.Close()
	if err := process.Wait(); err != nil {
		return fmt.Errorf("ffmpeg failed (%w): %s", err, strings.TrimSpace(said.String()))
	}
	return errors.Join(err, closeErr)
}
