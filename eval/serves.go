package eval

import (
	"fmt"
	"strings"
)

// serveCount tells who starts the lives, where the program does not. A life waits until FIRE is
// pressed, unless a reward or its own end shows that it needed no serve.
type serveCount struct {
	lives   int // that waited
	byAgent int // those of them in which the policy pressed first
	waiting bool
}

func isFire(action string) bool { return strings.HasSuffix(action, "FIRE") }

func (c *serveCount) watch(move Move, fired bool) {
	switch {
	case move.Source == Serve:
		c.waiting = !fired
	case !c.waiting:
	case fired || move.Truncated && move.Reward == 0:
		c.waiting = false
		c.lives++
		if fired && move.Source == Chosen {
			c.byAgent++
		}
	case move.Reward != 0 || move.LifeLost:
		c.waiting = false
	}
}

// serveWarning is empty for an agent that starts most of its lives itself.
func serveWarning(games []*game) string {
	var lives, byAgent int
	for _, g := range games {
		lives += g.serves.lives
		byAgent += g.serves.byAgent
	}
	if 2*byAgent >= lives {
		return ""
	}
	often := "seldom"
	if byAgent == 0 {
		often = "never"
	}
	return fmt.Sprintf("the agent %s serves: it pressed FIRE to start %d of %d lives, and the rest waited for a random action or the cap; "+
		"--serve auto presses it for the agent", often, byAgent, lives)
}
