package show

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/sys/ffmpeg"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/progress"
	"github.com/breakout/breakout/render"
)

// CheckOutputName refuses a path whose ending names no format that Record writes.
func CheckOutputName(path string) error {
	if !slices.Contains([]string{".gif", ".mp4", ".png"}, ending(path)) {
		return fmt.Errorf("cannot tell a format from %q: end the name with .gif or .mp4 for a video, or .png for a still", path)
	}
	return nil
}

func ending(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Record writes the rest of the game as a video, or the present frame as a still. Either way the
// game is played to its end.
func (s *Show) Record(ctx context.Context, path string) error {
	var playErr error
	frames := func(yield func(func() *image.RGBA) bool) { playErr = s.play(ctx, yield) }
	switch ending(path) {
	case ".png":
		return folder.WriteFile(path, func(w io.Writer) error {
			if err := png.Encode(w, s.picture()); err != nil {
				return err
			}
			return s.runTo(ctx, cmp.Or(s.Match.Protocol.MaxFrames, math.MaxInt), "playing on for the score")
		})
	case ".gif":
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
		fmt.Fprintln(s.Match.Progress, "warning:", encoder.Warning)
	}
	return folder.FillFile(path, func(file *os.File) error {
		err := render.WriteMP4(file.Name(), frames) // ffmpeg must seek, so it opens the file itself
		return cmp.Or(playErr, err)
	})
}

func (s *Show) picture() *image.RGBA { return s.paint(s.scenes()) }

// play yields the game's pictures at the rate of a video, and at least one.
func (s *Show) play(ctx context.Context, yield func(func() *image.RGBA) bool) error {
	meter := progress.New(s.Match.Progress, 0)
	defer meter.Clear()
	first, lives := s.frame, s.livesLeft()
	for pictures := 1; ; pictures++ {
		for due := first + int(math.Ceil(s.framesIn(pictures))); s.frame < due && !s.over(); {
			if err := cmp.Or(s.advance(), ctx.Err()); err != nil {
				return err
			}
		}
		if !yield(s.picture) || s.over() && first+int(s.framesIn(pictures)) >= s.frame {
			return nil
		}
		if meter.Due() {
			meter.Show(s.shareDone(lives), fmt.Sprintf("frame %d  lives %d", s.frame, s.livesLeft()))
		}
	}
}

func (s *Show) livesLeft() (most int) {
	for _, seat := range s.seats {
		most = max(most, seat.history.at(s.frame).lives)
	}
	return most
}

// shareDone goes by whichever end is nearer: the frame cap, or the last of the first lives.
func (s *Show) shareDone(firstLives int) float64 {
	byLives := float64(firstLives-s.livesLeft()) / float64(max(firstLives, 1))
	return max(byLives, float64(s.frame)/float64(s.Match.Protocol.MaxFrames))
}
