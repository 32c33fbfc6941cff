package render

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os/exec"
	"slices"
	"syscall"
)

// ErrNoFFmpeg means that WriteMP4 cannot find ffmpeg.
var ErrNoFFmpeg = errors.New("MP4 needs ffmpeg, which is not on PATH: install it, or write a .gif")

// encoders are x264, and then whichever other H.264 encoder ffmpeg has. That one's own bit rate would smear the picture.
var encoders = [][]string{{"-c:v", "libx264", "-preset", "veryfast"}, {"-c:v", "h264", "-b:v", "4M"}}

// findEncoder tries each on one frame, since a build lists some that need a library which is not there.
func findEncoder() (encoder []string, err error) {
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return nil, ErrNoFFmpeg
	}
	const side = 256
	var said []byte
	for _, encoder := range encoders {
		trial := ffmpeg(encoder, image.Pt(side, side), "-f", "null", "-")
		trial.Stdin = bytes.NewReader(newYUVPicture(image.Rect(0, 0, side, side)).planes)
		if said, err = trial.CombinedOutput(); err == nil {
			return encoder, nil
		}
	}
	return nil, fmt.Errorf("this ffmpeg cannot encode H.264 (%w): install one with libx264 or libopenh264, or write a .gif. It said: %s", err, bytes.TrimSpace(said))
}

// ffmpeg encodes the planes of yuvPictures from its standard input.
func ffmpeg(encoder []string, size image.Point, output ...string) *exec.Cmd {
	input := []string{
		"-y", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "yuv420p", "-video_size", fmt.Sprintf("%dx%d", size.X, size.Y),
		"-framerate", fmt.Sprint(FramesPerSecond), "-i", "pipe:",
	}
	cmd := exec.Command("ffmpeg", slices.Concat(input, encoder, output)...)
	// Ctrl-C must not reach it: it ends when its input does, with the file complete.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}
