package show

import (
	"fmt"
	"strings"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/sys/install"
)

// Outcome is how a game went: for the first agent, and then for each.
type Outcome struct {
	Game int `json:"game"` // its index in eval's scores
	Play
	Protocol eval.Protocol `json:"protocol"`
	Warnings []string      `json:"warnings,omitempty"`
	Agents   []Play        `json:"agents"`
}

// Play is one agent's game.
type Play struct {
	Name      string `json:"name"`
	Score     int    `json:"score"`
	Frames    int    `json:"frames"`
	Truncated bool   `json:"truncated"`
	Assisted  bool   `json:"assisted"`             // a person steered for some of it
	StalledAt *int   `json:"stalled_at,omitempty"` // the frame after which it stopped scoring
}

// Outcome is the game as far as it has been played.
func (s *Show) Outcome() Outcome {
	o := Outcome{Game: s.game, Protocol: s.Match.Protocol, Warnings: install.ROMWarnings(s.seats[0].emulator.MD5())}
	for _, seat := range s.seats {
		frames, last := seat.history.frames, seat.history.latest()
		play := Play{Name: seat.Name, Score: last.score, Frames: frames, Truncated: seat.truncated(), Assisted: seat.assisted}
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
	}
	return strings.Join(lines, "\n")
}
