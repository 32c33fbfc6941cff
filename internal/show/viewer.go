package show

import (
	"image"
	"slices"

	"github.com/breakout/breakout/render"
)

const (
	restTicks    = render.FramesPerSecond // how long the end of a game stays on screen
	rewindFrames = 4                      // in each tick that the key is held, at the game's own speed
	skipFrames   = 128                    // in each tick, for all seats together, while no game is scoring
)

var (
	commonKeys = [][2]string{
		{"Space", "pause"}, {"N", "step"}, {"B", "step back"}, {"Z", "rewind"}, {"↓ ↑", "speed"}, {"R", "restart"}, {"G", "next game"}, {"S", "saliency"},
	}
	loneAgentKeys = [][2]string{{"I", "frames"}, {"H", "take over"}, {"← →", "move"}, {"F", "fire"}}
	quitKey       = [2]string{"Q", "quit"}
)

// A Viewer runs a show game after game, under the keyboard's control.
type Viewer struct {
	*Show
	Games    int // quit after this many; 0 never does
	Finished func(Outcome) error

	held               []string
	paused, hideInputs bool
	owed               float64 // frames
	rested             int     // ticks at the game's end
	reported           bool    // Finished has had this game
	skipTo             int     // a frame to reach at full speed
	quit               bool
}

// Step takes the keys of one tick, which is a sixtieth of a second, and reports whether the show goes on.
func (v *Viewer) Step(pressed, held []string) (goesOn bool, err error) {
	v.held = held
	for _, key := range pressed {
		if err := v.press(key); err != nil {
			return false, err
		}
	}
	if !v.quit {
		err = v.pass()
	}
	return !v.quit && err == nil, err
}

// Picture paints the show as it stands, and lists some keys under it. The next call reuses the picture.
func (v *Viewer) Picture(keys [][2]string) *image.RGBA {
	scenes := v.scenes()
	scenes[0].Keys = keys
	if doing := v.doing(); doing != "" {
		scenes[0].Status = doing
	}
	if v.hideInputs {
		scenes[0].Inputs = nil
	}
	return v.paint(scenes)
}

// Tick is Step and Picture, for a window. It returns no picture to quit.
func (v *Viewer) Tick(pressed, held []string) (*image.RGBA, error) {
	if goesOn, err := v.Step(pressed, held); !goesOn {
		return nil, err
	}
	return v.Picture(v.Keys()), nil
}

func (v *Viewer) alone() bool { return len(v.seats) == 1 }

// Keys lists each key with its use.
func (v *Viewer) Keys() [][2]string {
	keys := slices.Clone(commonKeys)
	if v.alone() {
		keys = append(keys, loneAgentKeys...)
	}
	return append(keys, quitKey)
}

func (v *Viewer) press(key string) error {
	switch key {
	case "Q", "Escape":
		v.quit = true
	case "Space", "P":
		v.paused = !v.paused
	case "N", "Period":
		v.paused = true
		v.owed = float64(v.seats[0].match.Protocol.FrameSkip)
	case "B", "Comma":
		v.paused = true
		v.back(v.seats[0].match.Protocol.FrameSkip)
	case "ArrowDown", "Minus":
		v.Speed = max(v.Speed/2, MinSpeed)
	case "ArrowUp", "Equal":
		v.Speed = min(v.Speed*2, MaxSpeed)
	case "S":
		v.Saliency = !v.Saliency
	case "I":
		v.hideInputs = !v.hideInputs
	case "H":
		v.toggleSteering()
	case "R":
		return v.begin(v.game)
	case "G":
		return v.next()
	}
	return nil
}

func (v *Viewer) back(frames int) {
	v.goBack(frames)
	v.owed, v.rested, v.skipTo = 0, 0, 0
}

func (v *Viewer) rewinding() bool {
	return slices.Contains(v.held, "Z") || slices.Contains(v.held, "Backspace")
}

// pass moves the show by one tick.
func (v *Viewer) pass() error {
	switch {
	case v.rewinding():
		v.back(int(max(1, rewindFrames*v.Speed)))
		return nil
	case v.frame < v.skipTo, !v.paused && v.stalled():
		return v.skip()
	case !v.paused:
		v.owed += v.framesIn(1)
	}
	for ; v.owed >= 1 && !v.quit; v.owed-- {
		if err := v.playFrame(); err != nil {
			return err
		}
	}
	return nil
}

// skip plays at full speed, and not to the next game, so that a stalled game still gets eval's score.
func (v *Viewer) skip() error {
	for i := 0; i < skipFrames && (v.frame < v.skipTo || v.stalled()); i += len(v.seats) {
		if v.over() {
			v.skipTo = 0
			break
		}
		if err := v.playFrame(); err != nil {
			return err
		}
	}
	return nil
}

// stalled reports whether every game that goes on has stopped scoring, and nobody has gone back to look.
func (v *Viewer) stalled() bool {
	return v.stalledSince(0) && v.seats[0].steer == nil && !v.replaying()
}

// replaying reports whether the show is further behind its players than one move takes them.
func (v *Viewer) replaying() bool {
	return slices.ContainsFunc(v.seats, func(s *seat) bool {
		return v.frame < s.history.frames && s.history.at(v.frame+1).move != s.playing
	})
}

func (v *Viewer) playFrame() error {
	if !v.over() {
		if err := v.advance(); err != nil {
			return err
		}
	} else if v.rested++; v.rested >= restTicks {
		return v.next()
	}
	if !v.over() || v.reported {
		return nil
	}
	v.reported = true
	v.quit = v.isLast()
	return v.Finished(v.Outcome())
}

func (v *Viewer) isLast() bool { return v.game+1-v.Index == v.Games }

func (v *Viewer) next() error {
	if v.isLast() {
		v.quit = true
		return nil
	}
	return v.begin(v.game + 1)
}

// begin starts a game, and the first one again at its first frame.
func (v *Viewer) begin(game int) error {
	v.rested, v.skipTo = 0, 0
	v.reported = false
	if game == v.Index {
		v.skipTo = v.FromFrame
	}
	for _, seat := range v.seats {
		seat.refresh(v.Match.Progress)
	}
	return v.start(game)
}

func (v *Viewer) toggleSteering() {
	switch seat := v.seats[0]; {
	case !v.alone():
	case seat.steer == nil:
		seat.steer = v.heldAction
	default:
		seat.steer = nil
	}
}

// heldAction is the keyboard's action, or the nearest that the game has.
func (v *Viewer) heldAction() int {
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
		if action := slices.Index(v.seats[0].emulator.Actions(), name); action >= 0 {
			return action
		}
	}
	return 0
}

// doing is the status line, unless the game just plays.
func (v *Viewer) doing() string {
	steered := v.seats[0].steer != nil
	switch {
	case v.rewinding():
		return "Rewinding"
	case v.frame < v.skipTo:
		return "Going to the first frame"
	case v.paused:
		return "Paused"
	case v.stalled():
		return "It has stopped scoring: skipping ahead"
	case steered && v.replaying():
		return "You take over where this replay ends"
	case steered:
		return "You are playing"
	}
	return ""
}
