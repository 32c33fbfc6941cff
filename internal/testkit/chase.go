package testkit

import "github.com/breakout/breakout/env"

// Chase is a scripted Breakout player: it moves the paddle towards where the ball is heading.
func Chase(observation *env.Observation) (action int) {
	const noop, right, left = 0, 2, 3
	ball, seen := centre(&observation[3], 38, 75)
	before, seenBefore := centre(&observation[2], 38, 75)
	paddle, _ := centre(&observation[3], 76, 77)
	last, _ := centre(&observation[2], 76, 77)
	if !seen || !seenBefore {
		ball, before = env.Side/2, env.Side/2
	}
	switch gap := ball + 1.5*(ball-before) - (paddle + 0.7*(paddle-last)); {
	case gap > 4:
		return right
	case gap < -4:
		return left
	}
	return noop
}

// centre is the mean column of what is lit between the walls in some rows.
func centre(frame *env.Frame, top, bottom int) (column float64, lit bool) {
	var light float64
	for y := top; y < bottom; y++ {
		for x := 5; x < env.Side-5; x++ {
			grey := float64(frame[y*env.Side+x])
			column += grey * float64(x)
			light += grey
		}
	}
	return column / max(light, 1), light > 0
}
