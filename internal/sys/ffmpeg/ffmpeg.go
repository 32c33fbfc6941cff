// Package ffmpeg finds the program of that name, and the best MP4 encoder that works in it.
package ffmpeg

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// ErrMissing means that ffmpeg is not on PATH.
var ErrMissing = errors.New("MP4 needs ffmpeg, which is not on PATH: install it, or write a .gif")

// An Encoder is a way to have ffmpeg write MP4.
type Encoder struct {
	Program string
	Options []string
	Warning string // empty for H.264
}

// Those without a quality mode of their own default to a bit rate that smears the picture.
const bitRate = "4M"

// encoders are in order of preference. Only x264 is sure to take -preset.
var encoders = []Encoder{
	{Options: []string{"-c:v", "libx264", "-preset", "veryfast"}},
	{Options: []string{"-c:v", "libx264"}},
	{Options: []string{"-c:v", "libopenh264", "-b:v", bitRate}},
	{Options: []string{"-c:v", "h264_nvenc", "-b:v", bitRate}},
	{Options: []string{"-c:v", "h264_qsv", "-b:v", bitRate}},
	{Options: []string{"-c:v", "h264_amf", "-b:v", bitRate}},
	{Options: []string{"-c:v", "h264_v4l2m2m", "-b:v", bitRate}},
	{
		Options: []string{"-c:v", "mpeg4", "-b:v", bitRate},
		Warning: "this ffmpeg has no H.264 encoder that works, so the video is MPEG-4 Part 2, which browsers do not play: install one with libx264 or libopenh264",
	},
}

var found sync.Map // by program

// Find tries the encoders on one frame each, since a build lists some that need hardware or a
// library which is not there.
func Find() (Encoder, error) {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return Encoder{}, ErrMissing
	}
	if known, ok := found.Load(program); ok {
		return known.(Encoder), nil
	}
	const side = 256
	var said []byte
	for _, e := range encoders {
		e.Program = program
		trial := e.Command(side, side, 1, "-f", "null", "-")
		trial.Stdin = bytes.NewReader(make([]byte, 4*side*side))
		if said, err = trial.CombinedOutput(); err == nil {
			found.Store(program, e)
			return e, nil
		}
	}
	return Encoder{}, fmt.Errorf("%s cannot encode video (%w): install another, or write a .gif. It said: %s", program, err, bytes.TrimSpace(said))
}

// Command encodes RGBA frames from its standard input.
func (e Encoder) Command(width, height, framesPerSecond int, output ...string) *exec.Cmd {
	input := []string{
		"-y", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba", "-video_size", fmt.Sprintf("%dx%d", width, height),
		"-framerate", fmt.Sprint(framesPerSecond), "-i", "pipe:", "-pix_fmt", "yuv420p",
	}
	cmd := exec.Command(e.Program, slices.Concat(input, e.Options, output)...)
	// Ctrl-C must not reach it: it ends when its input does, with the file complete.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}
