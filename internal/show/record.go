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
	"strings"

	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/progress"
	"github.com/breakout/breakout/render"
)

func ending(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Record writes the rest of the game as a video, or the present frame as a still, by the path's ending.
// Either way the game is played to its end. If ctx ends first, the file has what was played until then.
func (s *Show) Record(ctx context.Context, path string) error {
	var playErr error
	frames := func(yield func(func() *image.RGBA) bool) { playErr = s.play(ctx, yield) }
	switch ending(path) {
	case ".png":
		if err := folder.WriteFile(path, func(w io.Writer) error { return png.Encode(w, s.picture()) }); err != nil {
			return err
		}
		if err := s.runTo(ctx, cmp.Or(s.Match.Protocol.MaxFrames, math.MaxInt), "playing on for the score"); ctx.Err() == nil {
			return err
		}
		return nil
	case ".gif":
		return folder.WriteFile(path, func(w io.Writer) error {
			err := render.WriteGIF(w, frames)
			return cmp.Or(playErr, err)
		})
	}
	return folder.FillFile(path, func(file *os.File) error {
		err := render.WriteMP4(file.Name(), frames) // ffmpeg must seek, so it opens the file itself
		return cmp.Or(playErr, err)
	})
}

func (s *Show) picture() *image.RGBA { return s.paint(s.scenes()) }

// play yields the game's pictures at the rate of a video, and at least one. It leaves out a stall,
// as the window hurries through one.
func (s *Show) play(ctx context.Context, yield func(func() *image.RGBA) bool) error {
	meter := progress.New(s.Match.Progress, 0)
	defer meter.Clear()
	first := s.frame
	shown := func() int { return s.frame - first - s.skipped }
	for pictures := 1; ; pictures++ {
		for due := int(math.Ceil(s.framesIn(pictures))); shown() < due && !s.over() && ctx.Err() == nil; {
			if err := s.advance(); err != nil {
				return err
			}
			if s.stalledSince(first) {
				s.skipped++
			}
			if meter.Due() {
				meter.Show(s.shareDone(), fmt.Sprint("frame ", s.frame))
			}
		}
		if !yield(s.picture) || ctx.Err() != nil || s.over() && int(s.framesIn(pictures)) >= shown() {
			return nil
		}
	}
}

// shareDone goes by the game that is furthest from its end.
func (s *Show) shareDone() float64 {
	least := 1.0
	for _, seat := range s.seats {
		least = min(least, seat.player.ShareDone())
	}
	return least
}
