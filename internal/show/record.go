package show

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/breakout/breakout/internal/sys/ffmpeg"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/progress"
	"github.com/breakout/breakout/render"
)

// CheckVideoName refuses a path whose ending names no format that Record writes.
func CheckVideoName(path string) error {
	if ending := strings.ToLower(filepath.Ext(path)); ending != ".gif" && ending != ".mp4" {
		return fmt.Errorf("cannot tell a video format from %q: end the name with .gif or .mp4", path)
	}
	return nil
}

// Record writes the game as a video.
func (s *Show) Record(ctx context.Context, path string) error {
	var playErr error
	frames := func(yield func(func() *image.RGBA) bool) { playErr = s.play(ctx, yield) }
	if strings.EqualFold(filepath.Ext(path), ".gif") {
		return folder.WriteFile(path, func(w io.Writer) error {
			err := render.WriteGIF(w, frames)
			return cmp.Or(playErr, err)
		})
	}
	encoder, err := ffmpeg.Find()
	if err != nil {
		return err
	}
	if encoder.Warning != "" {
		fmt.Fprintln(s.options.Progress, "warning:", encoder.Warning)
	}
	return folder.FillFile(path, func(file *os.File) error {
		err := render.WriteMP4(file.Name(), frames) // ffmpeg must seek, so it opens the file itself
		return cmp.Or(playErr, err)
	})
}

// play yields the game's pictures at the rate of a video.
func (s *Show) play(ctx context.Context, yield func(func() *image.RGBA) bool) error {
	meter := progress.New(s.options.Progress, 0)
	defer meter.Clear()
	lives := s.scene.Lives
	for pictures := 0; !s.over(); {
		if err := cmp.Or(s.advance(), ctx.Err()); err != nil {
			return err
		}
		for ; pictures*s.camera.FramesPerSecond() < s.outcome.Frames*render.FramesPerSecond; pictures++ {
			if !yield(s.paint) {
				return nil
			}
		}
		if meter.Due() {
			meter.Show(s.shareDone(lives), fmt.Sprintf("frame %d  score %d  lives %d", s.outcome.Frames, s.scene.Score, s.scene.Lives))
		}
	}
	return nil
}

// shareDone goes by whichever end is nearer: the frame cap, or the last of the first lives.
func (s *Show) shareDone(firstLives int) float64 {
	byLives := float64(firstLives-s.scene.Lives) / float64(max(firstLives, 1))
	return max(byLives, float64(s.outcome.Frames)/float64(s.options.Protocol.MaxFrames))
}
