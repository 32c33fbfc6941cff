package show

import (
	"fmt"
	"image"
	"os"
	"slices"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/render"
)

// The bounds of Viewer.Speed.
const (
	MinSpeed = 1.0 / 8
	MaxSpeed = 16
)

// restTicks is how long the end of a game stays on screen.
const restTicks = render.FramesPerSecond

var keyList = [][2]string{
	{"Space", "pause"}, {"N", "step"}, {"↓", "slower"}, {"↑", "faster"}, {"R", "restart"},
	{"I", "agent's view"}, {"H", "take over"}, {"← →", "move"}, {"F", "fire"}, {"Q", "quit"},
}

// A Viewer runs a show game after game, under the keyboard's control.
type Viewer struct {
	*Show
	Speed     float64 // 1 is the game's own
	Games     int     // quit after this many; 0 never does
	ModelPath string  // loaded again between games whenever it has changed
	Finished  func(Outcome) error

	paused, showInputs bool
	held               []string
	owed               float64 // frames
	rested             int
	model              os.FileInfo
}

// Tick takes the keys of one sixtieth of a second and returns the picture, or nil to quit.
func (v *Viewer) Tick(pressed, held []string) (*image.RGBA, error) {
	if v.player.Steer == nil {
		v.player.Steer = v.steer
		v.model, _ = os.Stat(v.ModelPath) // nil if no file plays
	}
	v.held = held
	for _, key := range pressed {
		if key == "Q" || key == "Escape" {
			return nil, nil
		}
		if err := v.press(key); err != nil {
			return nil, err
		}
	}
	if !v.paused {
		v.owed += v.Speed * v.framesPerTick()
	}
	for ; v.owed >= 1; v.owed-- {
		if quit, err := v.frame(); quit || err != nil {
			return nil, err
		}
	}
	v.scene.Keys = keyList
	v.scene.Status = v.status()
	v.scene.Inputs = nil
	if v.showInputs {
		v.scene.Inputs = v.inputs()
	}
	return v.paint(), nil
}

func (v *Viewer) press(key string) error {
	switch key {
	case "Space", "P":
		v.paused = !v.paused
	case "N", "Period":
		v.paused = true
		v.owed = env.FramesPerStep
	case "ArrowDown", "Minus":
		v.Speed = max(v.Speed/2, MinSpeed)
	case "ArrowUp", "Equal":
		v.Speed = min(v.Speed*2, MaxSpeed)
	case "I":
		v.showInputs = !v.showInputs
	case "H":
		v.steered = !v.steered
	case "R":
		return v.begin(v.outcome.Game)
	}
	return nil
}

func (v *Viewer) frame() (quit bool, err error) {
	if !v.over() {
		if err := v.advance(); err != nil || !v.over() {
			return false, err
		}
		return v.outcome.Game+1 == v.Games, v.Finished(v.outcome)
	}
	v.rested++
	if v.rested < restTicks {
		return false, nil
	}
	return false, v.begin(v.outcome.Game + 1)
}

func (v *Viewer) begin(game int) error {
	v.rested = 0
	if now, err := os.Stat(v.ModelPath); err == nil && (v.model == nil || !now.ModTime().Equal(v.model.ModTime())) {
		v.model = now
		model, err := agent.LoadModel(v.ModelPath)
		if err == nil {
			err = v.use(model)
		}
		if err != nil {
			fmt.Fprintf(v.options.Progress, "warning: keeping the model in use: %v\n", err)
		} else {
			fmt.Fprintf(v.options.Progress, "Loaded a newer model from %s\n", v.ModelPath)
		}
	}
	return v.start(game)
}

// steer swaps the agent's action for the keyboard's, or the nearest that the game has.
func (v *Viewer) steer(action int) int {
	if !v.steered {
		return action
	}
	v.outcome.Assisted = true
	move, fire := "", ""
	if slices.Contains(v.held, "ArrowLeft") {
		move = "LEFT"
	} else if slices.Contains(v.held, "ArrowRight") {
		move = "RIGHT"
	}
	if slices.Contains(v.held, "F") {
		fire = "FIRE"
	}
	for _, name := range []string{move + fire, move, fire} {
		if action := slices.Index(v.scene.Actions, name); action >= 0 {
			return action
		}
	}
	return 0
}

func (v *Viewer) status() string {
	switch {
	case v.over():
		return "Game over"
	case v.paused:
		return fmt.Sprintf("Paused at frame %d", v.outcome.Frames)
	case v.steered:
		return fmt.Sprintf("You are playing, at speed ×%g", v.Speed)
	case v.Speed != 1:
		return fmt.Sprintf("Speed ×%g", v.Speed)
	}
	return v.caption()
}
