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

// ErrNoFFmpeg means that WriteMP4 cannot find ffmpeg.
var ErrNoFFmpeg = errors.New("MP4 needs ffmpeg, which is not on PATH: install it, or write a .gif")

var (
	errNoFrames = errors.New("a video needs at least one frame")
	errResized  = errors.New("a video's pictures must all have one size")
)

// WriteMP4 has ffmpeg encode the frames to the file at path, one at a time.
func WriteMP4(path string, frames Frames) error {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return ErrNoFFmpeg
	}
	var (
		ffmpeg *exec.Cmd
		pipe   io.WriteCloser
		said   bytes.Buffer
		size   image.Point
	)
	for paint := range frames {
		picture := paint()
		if ffmpeg == nil {
			size = picture.Rect.Size()
			ffmpeg = exec.Command(program, "-y", "-loglevel", "error",
				"-f", "rawvideo", "-pixel_format", "rgba", "-video_size", fmt.Sprintf("%dx%d", size.X, size.Y),
				"-framerate", fmt.Sprint(FramesPerSecond), "-i", "pipe:",
				"-pix_fmt", "yuv420p", "-preset", "veryfast", "-movflags", "+faststart", "-f", "mp4", "file:"+path)
			ffmpeg.Stderr = &said
			if pipe, err = ffmpeg.StdinPipe(); err == nil {
				err = ffmpeg.Start()
			}
			if err != nil {
				return fmt.Errorf("cannot start ffmpeg: %w", err)
			}
		}
		if picture.Rect.Size() != size {
			err = errResized
			break
		}
		if _, err = pipe.Write(picture.Pix); err != nil {
			break
		}
	}
	if ffmpeg == nil {
		return errNoFrames
	}
	closeErr := pipe.Close()
	if err := ffmpeg.Wait(); err != nil {
		return fmt.Errorf("ffmpeg failed (%w): %s", err, strings.TrimSpace(said.String()))
	}
	return errors.Join(err, closeErr)
}
