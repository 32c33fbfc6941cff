// Package show plays evaluation games one emulator frame at a time, for a video or a window.
//
// Each agent has a seat, whose player writes frames into a bounded history. A Show is a place in
// those histories, so going back and forth changes no game.
package show

import (
	"cmp"
	"context"
	"fmt"
	"image"

	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/progress"
	"github.com/breakout/breakout/render"
)

// The limits of Options.
const (
	MaxAgents = 4
	MinSpeed  = 1.0 / 8
	MaxSpeed  = 16
)

// historyFrames is a minute to go back in, and the frames that a serve plays ahead.
const historyFrames = 3600 + 1100

// Options say what to show.
type Options struct {
	Agents    []lineup.Agent
	Match     scoring.Match // its Model is not used
	Index     int           // the game's, in eval's scores
	FromFrame int
	Speed     float64 // 1 is the game's own
	Saliency  bool
}

// Show is one game of each agent, at one frame.
type Show struct {
	Options
	seats       []*seat
	game, frame int
	painter     render.Painter
	skipped     int // frames that a recording has left out
}

// New returns a show at its first frame.
func New(ctx context.Context, o Options) (*Show, error) {
	s := &Show{Options: o}
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Show) open(ctx context.Context) error {
	for _, a := range s.Agents {
		seat, err := newSeat(a, s.Match, historyFrames)
		if err != nil {
			return err
		}
		s.seats = append(s.seats, seat)
	}
	if err := s.start(s.Index); err != nil {
		return err
	}
	if err := s.runTo(ctx, s.FromFrame, "going to the first frame"); err != nil {
		return err
	}
	if s.frame < s.FromFrame {
		return fmt.Errorf("game %d ends at frame %d, before --from-frame %d: pick an earlier frame or another --index", s.game, s.frame, s.FromFrame)
	}
	return nil
}

// Close frees the emulators.
func (s *Show) Close() {
	for _, seat := range s.seats {
		seat.emulator.Close()
	}
}

func (s *Show) start(game int) error {
	s.game, s.frame = game, 0
	for _, seat := range s.seats {
		if err := seat.start(game); err != nil {
			return err
		}
	}
	return nil
}

// over reports whether every game has ended by the show's frame.
func (s *Show) over() bool {
	for _, seat := range s.seats {
		if !seat.overAt(s.frame) {
			return false
		}
	}
	return true
}

// stalledSince reports whether every game that goes on has stopped scoring, counted from a frame.
func (s *Show) stalledSince(first int) bool {
	for _, seat := range s.seats {
		if !seat.overAt(s.frame) && (!seat.stalledAt(s.frame) || s.frame-first < stallSeconds*seat.emulator.FramesPerSecond()) {
			return false
		}
	}
	return !s.over()
}

// advance moves to the next frame of a show that is not over.
func (s *Show) advance() error {
	s.frame++
	for _, seat := range s.seats {
		if err := seat.playTo(s.frame); err != nil {
			return err
		}
	}
	return nil
}

// runTo plays at full speed to a frame, or to the end.
func (s *Show) runTo(ctx context.Context, frame int, purpose string) error {
	meter := progress.New(s.Match.Progress, 0)
	defer meter.Clear()
	for s.frame < frame && !s.over() {
		if err := cmp.Or(s.advance(), ctx.Err()); err != nil {
			return err
		}
		if meter.Due() {
			meter.Show(float64(s.frame)/float64(frame), fmt.Sprintf("%s: frame %d", purpose, s.frame))
		}
	}
	return nil
}

// goBack moves to an earlier frame, or to the earliest that every seat still has.
func (s *Show) goBack(frames int) {
	s.frame -= frames
	for _, seat := range s.seats {
		s.frame = max(s.frame, seat.history.oldest())
	}
}

// framesIn is how many of the game's frames pass in some pictures of a video or a window.
func (s *Show) framesIn(pictures int) float64 {
	return s.Speed * float64(pictures*s.seats[0].emulator.FramesPerSecond()) / render.FramesPerSecond
}

func (s *Show) scenes() (scenes []*render.Scene) {
	status := s.Match.Protocol.Name + " protocol"
	if p := s.Match.Protocol; p.TemperatureRiseSteps > 0 {
		status += fmt.Sprintf(", temperature %g and rising", p.Temperature)
	} else if p.Temperature > 0 {
		status += ", " + p.TemperatureRule()
	}
	if s.Speed != 1 {
		status += fmt.Sprintf(", ×%g", s.Speed)
	}
	for _, seat := range s.seats {
		scene := seat.sceneAt(s.frame, s.Saliency)
		scene.Caption = fmt.Sprintf("%s, game %d, frame %d", seat.emulator.Game(), s.game, s.frame)
		scene.Status = status
		scenes = append(scenes, scene)
	}
	return scenes
}

func (s *Show) paint(scenes []*render.Scene) *image.RGBA {
	if len(scenes) == 1 {
		return s.painter.Paint(scenes[0])
	}
	return s.painter.PaintRow(scenes...)
}
