package eval

import (
	"strings"
	"testing"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/testkit"
)

// A script has one digit for each step's action. After its end it holds FIRE.
type script string

func (s *script) Best(*env.Observation) (action int, q []float32) {
	if *s == "" {
		return 1, nil
	}
	action = int((*s)[0] - '0')
	*s = (*s)[1:]
	return action, nil
}

// playBothWalls scores 864, and serves again from a frame on.
func playBothWalls(t *testing.T, serveAtFrame int) *Result {
	// A search that went back at each lost life found these actions.
	actions := strings.ReplaceAll(string(testkit.Read(t, "testdata", "both-walls.txt")), "\n", "")
	actions += strings.Repeat("0", max(0, serveAtFrame/env.FramesPerStep-len(actions)))
	o := options(t, "dopamine", 1)
	o.Protocol.Epsilon, o.Protocol.Sticky = 0, 0
	o.Protocol.MaxFrames = 66_400
	return testkit.Must(Run(t.Context(), o, new(script(actions))))(t)
}

func TestAGameThatClearsBothWallsEndsWithItsLives(t *testing.T) {
	if result := playBothWalls(t, 0); result.Scores[0] != 864 || result.Truncated != 0 {
		t.Error(result)
	}
}

// The last lives would be lost within 500 frames, but the cartridge freezes first.
func TestAGameThatPassesFrame65536EndsAtTheCapWithItsScore(t *testing.T) {
	if result := playBothWalls(t, 65_400); result.Scores[0] != 864 || result.Truncated != 1 || result.Steps != 66_400/env.FramesPerStep {
		t.Error(result)
	}
}
