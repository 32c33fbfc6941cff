// Package show plays evaluation games one emulator frame at a time, for a video or a window.
package show

import (
	"fmt"
	"image"
	"slices"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/install"
	"github.com/breakout/breakout/render"
)

// Show is a game in progress, and the scene of its current frame.
type Show struct {
	options scoring.Match
	camera  *camera
	player  *eval.Player
	scene   render.Scene
	painter render.Painter
	outcome Outcome
	steered bool // a person has the paddle
}

// Outcome is how a game went.
type Outcome struct {
	Game      int           `json:"game"` // its index in eval's scores
	Score     int           `json:"score"`
	Frames    int           `json:"frames"`
	Truncated bool          `json:"truncated"`
	Assisted  bool          `json:"assisted"` // a person steered for some of it
	Protocol  eval.Protocol `json:"protocol"`
	Warnings  []string      `json:"warnings,omitempty"`
}

func (o Outcome) String() string {
	text := fmt.Sprintf("Game %d: score %d in %d frames", o.Game+1, o.Score, o.Frames)
	if o.Truncated {
		text += ", cut at the frame limit"
	}
	if o.Assisted {
		text += ", with your help"
	}
	return text
}

// A camera is an emulator that keeps the frames of a move until they have been shown.
type camera struct {
	*ale.Emulator
	shots []shot
}

type shot struct {
	screen        *image.Paletted
	reward, lives int
}

func (c *camera) Act(action int) (int, error) {
	reward, err := c.Emulator.Act(action)
	c.shots = append(c.shots, shot{c.Screen(), reward, c.Lives()})
	return reward, err
}

// New returns a show at the start of the protocol's first game.
func New(o scoring.Match) (*Show, error) {
	emulator, err := o.Open()
	if err != nil {
		return nil, err
	}
	s := &Show{options: o, camera: &camera{Emulator: emulator}}
	s.player, err = eval.NewPlayer(s.camera, nil, o.Protocol)
	if err == nil && o.Model != nil {
		err = s.use(o.Model)
	}
	if err == nil {
		err = s.start(0)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close frees the emulator.
func (s *Show) Close() { s.camera.Close() }

// Outcome is the game so far.
func (s *Show) Outcome() Outcome { return s.outcome }

func (s *Show) use(model *agent.Model) error {
	if model.Game() != s.camera.Game() || model.Actions() != len(s.camera.Actions()) {
		return fmt.Errorf("the model is for %s, not %s", model.Game(), s.camera.Game())
	}
	policies, err := model.Policies(1, s.options.Backend)
	if err == nil {
		s.player.Policy = policies[0]
	}
	return err
}

func (s *Show) start(game int) error {
	if err := s.player.Start(game); err != nil {
		return err
	}
	s.camera.shots = nil
	s.outcome = Outcome{Game: game, Protocol: s.options.Protocol, Warnings: install.ROMWarnings(s.camera.MD5())}
	s.scene = render.Scene{
		Screen: s.camera.Screen(), Lives: s.camera.Lives(), Actions: s.camera.Actions(), Chosen: -1,
		Title: fmt.Sprintf("%s, game %d", s.camera.Game(), game+1), Status: s.caption(),
	}
	return nil
}

func (s *Show) caption() string {
	who := "Double DQN"
	if s.player.Policy == nil {
		who = "Random play"
	}
	return fmt.Sprintf("%s, %s protocol", who, s.options.Protocol.Name)
}

// over reports whether the game's last frame has been reached.
func (s *Show) over() bool { return len(s.camera.shots) == 0 && !s.player.Env().Playing() }

// advance moves to the next frame of a game that is not over.
func (s *Show) advance() error {
	for len(s.camera.shots) == 0 {
		move, err := s.player.Move()
		if err != nil {
			return err
		}
		s.outcome.Truncated = move.Truncated
		s.showMove(move)
	}
	shot := s.camera.shots[0]
	s.camera.shots = s.camera.shots[1:]
	s.outcome.Score += shot.reward
	s.outcome.Frames++
	s.scene.Screen = shot.screen
	s.scene.Score = s.outcome.Score
	s.scene.Lives = shot.lives
	return nil
}

var sourceNotes = map[eval.Source]string{eval.Serve: "AUTOMATIC SERVE", eval.Random: "RANDOM ACTION"}

// showMove marks a move's action, beside the Q-values of its own state or none.
func (s *Show) showMove(move eval.Move) {
	s.scene.Chosen = move.Action
	s.scene.Note = sourceNotes[move.Source]
	if s.steered && move.Source != eval.Serve {
		s.scene.Note = "YOUR ACTION"
	}
	s.scene.Q = append(s.scene.Q[:0], move.Q...)
	if move.Q != nil {
		oldest := max(0, len(s.scene.Values)+1-render.PlottedValues)
		s.scene.Values = append(s.scene.Values[oldest:], slices.Max(move.Q))
	}
}

// framesPerTick is the game's own speed, in frames for each picture of a video or a window.
func (s *Show) framesPerTick() float64 {
	return float64(s.camera.FramesPerSecond()) / render.FramesPerSecond
}

func (s *Show) paint() *image.RGBA { return s.painter.Paint(&s.scene) }

func (s *Show) inputs() (frames []*image.Gray) {
	observation := s.player.Env().Observation()
	for i := range observation {
		frames = append(frames, &image.Gray{Pix: observation[i][:], Stride: env.Side, Rect: image.Rect(0, 0, env.Side, env.Side)})
	}
	return frames
}
