package show

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"slices"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
)

// A seat is one agent at a console of its own, with the history of its game.
type seat struct {
	lineup.Agent
	match    scoring.Match
	loaded   os.FileInfo // of Path, when the model was read
	emulator *ale.Emulator
	player   *eval.Player
	history  history
	glow     glow
	playing  *move // while the player makes it

	steer    func() int // if set, a person's action in place of the agent's
	assisted bool
}

// A camera is an emulator that tells a seat of each frame.
type camera struct {
	*ale.Emulator
	seat *seat
}

func (c camera) Act(action int) (int, error) {
	reward, err := c.Emulator.Act(action)
	c.seat.remember(reward)
	return reward, err
}

func newSeat(a lineup.Agent, match scoring.Match, historyFrames int) (_ *seat, err error) {
	match = a.Join(match)
	s := &seat{Agent: a, match: match, history: history{ring: make([]moment, historyFrames)}}
	s.loaded, _ = os.Stat(a.Path) // nil if no file plays
	if s.emulator, err = match.Open(); err != nil {
		return nil, err
	}
	s.player, err = eval.NewPlayer(camera{s.emulator, s}, nil, match.Protocol)
	if err == nil && a.Model != nil {
		err = s.use(a)
	}
	if err != nil {
		s.emulator.Close()
		return nil, err
	}
	s.player.Steer = s.lastWord
	return s, nil
}

func (s *seat) use(a lineup.Agent) error {
	if a.Model.Actions() != len(s.emulator.Actions()) {
		return fmt.Errorf("the new model has %d actions, and the game %d", a.Model.Actions(), len(s.emulator.Actions()))
	}
	policies, err := a.Join(s.match).Policies(1)
	if err != nil {
		return err
	}
	s.player.Policy = policies[0]
	s.Agent = a
	s.glow = glow{}
	return nil
}

// refresh takes up the model's file if it has changed, as it does in a run that is still training.
func (s *seat) refresh(notes io.Writer) {
	now, err := os.Stat(s.Path)
	if err != nil || s.loaded != nil && now.ModTime().Equal(s.loaded.ModTime()) {
		return
	}
	s.loaded = now
	newer, err := s.Load(context.Background()) // what it needs has been fetched
	if err == nil {
		err = s.use(newer)
	}
	if err != nil {
		fmt.Fprintf(notes, "warning: keeping the model in use: %v\n", err)
		return
	}
	fmt.Fprintf(notes, "Loaded a newer model from %s\n", s.Path)
}

func (s *seat) start(game int) error {
	if err := s.player.Start(game); err != nil {
		return err
	}
	s.assisted = false
	s.history.restart(moment{rows: shareRows(s.emulator.Screen(), nil), lives: s.emulator.Lives()})
	return nil
}

// playTo plays until the history has a frame, or the game has ended. A move may take it further.
func (s *seat) playTo(frame int) (err error) {
	for s.history.frames < frame && s.player.Env().Playing() {
		s.playing = &move{seen: shareFrames(s.player.Env().Observation(), s.history.latest().move)}
		if s.playing.Move, err = s.player.Move(); err != nil {
			return err
		}
		s.playing.Q = slices.Clone(s.playing.Q)
	}
	return nil
}

func (s *seat) lastWord(action int) int {
	if s.steer == nil {
		return action
	}
	s.assisted = true
	s.playing.steered = true
	return s.steer()
}

func (s *seat) remember(reward int) {
	before := s.history.latest()
	now := moment{
		rows: shareRows(s.emulator.Screen(), before.rows), score: before.score + reward, lives: s.emulator.Lives(),
		lastEvent: before.lastEvent, move: s.playing,
	}
	if reward != 0 || now.lives != before.lives {
		now.lastEvent = s.history.frames + 1
	}
	s.history.add(now)
}

// overAt reports whether the game has ended by a frame.
func (s *seat) overAt(frame int) bool { return frame >= s.history.frames && !s.player.Env().Playing() }

// stallSeconds is how long a game may pass with no reward and no lost life before it counts as stalled.
const stallSeconds = 30

func (s *seat) quietSeconds(frame int) int {
	return (min(frame, s.history.frames) - s.history.at(frame).lastEvent) / s.emulator.FramesPerSecond()
}

func (s *seat) stalledAt(frame int) bool { return s.quietSeconds(frame) >= stallSeconds }

func (s *seat) screenAt(frame int) *image.Paletted {
	screen := s.emulator.Screen() // for its size and its colours
	screen.Pix = slices.Concat(s.history.steadyScreen(frame)...)
	return screen
}
