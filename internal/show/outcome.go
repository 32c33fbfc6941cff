package show

import (
	"fmt"
	"strings"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/install"
)

// Outcome is how a game went: for the first agent, and then for each.
type Outcome struct {
	Game int `json:"game"` // its index in eval's scores
	Play
	Protocol      eval.Protocol `json:"protocol"`
	Warnings      []string      `json:"warnings,omitempty"`
	Agents        []Play        `json:"agents"`
	SkippedFrames int           `json:"skipped_frames,omitempty"` // that a recording leaves out, since nobody was scoring
}

// Play is one agent's game.
type Play struct {
	Name      string `json:"name"`
	Score     int    `json:"score"`
	Frames    int    `json:"frames"`
	Truncated bool   `json:"truncated"`
	Assisted  bool   `json:"assisted"`             // a person steered for some of it
	StalledAt *int   `json:"stalled_at,omitempty"` // the frame after which it stopped scoring

	FrameSkip   int      `json:"frame_skip"`
	ModelSteps  *int     `json:"model_steps,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
}

// Outcome is the game as far as it has been played.
func (s *Show) Outcome() Outcome {
	o := Outcome{Game: s.game, Protocol: s.seats[0].match.Protocol, SkippedFrames: s.skipped, Warnings: install.ROMWarnings(s.seats[0].emulator.MD5())}
	for _, seat := range s.seats {
		frames, last := seat.history.frames, seat.history.latest()
		play := Play{
			Name: seat.Name, Score: last.score, Frames: frames, Truncated: seat.truncated(), Assisted: seat.assisted,
			FrameSkip: seat.match.Protocol.FrameSkip, ModelSteps: seat.Steps(), Assumptions: seat.Assumptions,
		}
		for _, warning := range seat.Warnings {
			o.Warnings = append(o.Warnings, seat.Name+": "+warning)
		}
		if seat.stalledAt(frames) {
			play.StalledAt = new(last.lastEvent)
		}
		o.Agents = append(o.Agents, play)
	}
	o.Play = o.Agents[0]
	return o
}

func (o Outcome) String() string {
	var lines []string
	for _, play := range o.Agents {
		line := fmt.Sprint("Game ", o.Game)
		if len(o.Agents) > 1 {
			line += ", " + play.Name
		}
		line += fmt.Sprintf(": score %d in %d frames", play.Score, play.Frames)
		if o.Protocol.Temperature > 0 {
			line += ", at " + o.Protocol.TemperatureRule()
		}
		if play.ModelSteps != nil {
			line += fmt.Sprintf(", by the model of step %d", *play.ModelSteps)
		}
		if play.StalledAt != nil {
			line += fmt.Sprintf(", with no score after frame %d", *play.StalledAt)
		}
		if play.Truncated {
			line += ", cut at the frame limit"
		}
		if play.Assisted {
			line += ", with your help"
		}
		lines = append(lines, line)
		for _, assumption := range play.Assumptions {
			lines = append(lines, "  Assumed: "+assumption)
		}
	}
	return strings.Join(lines, "\n")
}
