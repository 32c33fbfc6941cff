package show

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"github.com/breakout/breakout/internal/sys/outfile"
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
	meter := progress.New(s.options.Progress, 0)
	defer meter.Clear()
	var playErr error
	frames := func(yield func(func() *image.RGBA) bool) {
		for !s.over() {
			if playErr = cmp.Or(s.advance(), ctx.Err()); playErr != nil || !yield(s.paint) {
				return
			}
			if meter.Due() {
				meter.Show(0, fmt.Sprintf("frame %d  score %d  lives %d", s.outcome.Frames, s.scene.Score, s.scene.Lives))
			}
		}
	}
	return outfile.Write(path, func(w io.Writer) (err error) {
		if strings.EqualFold(filepath.Ext(path), ".gif") {
			err = render.WriteGIF(w, frames)
		} else {
			err = render.WriteMP4(path+outfile.Suffix, frames) // ffmpeg must seek, so it opens the file itself
		}
		return cmp.Or(playErr, err)
	})
}
