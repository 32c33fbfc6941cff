// Package render draws a game beside what the agent makes of it, and writes such pictures as video.
// It needs no display; package window shows them in one.
package render

import "image"

// Scene is what one picture shows of one agent. Any field may be left empty.
type Scene struct {
	Screen       *image.Paletted
	Saliency     *image.Gray // stretched over the screen, as a glow where it is bright
	SaliencyNote string      // what the glow shows
	Title        string
	Caption      string
	Status       string
	Alert        string // what has become of the game, such as "GAME OVER"
	Score, Lives int

	Actions []string
	Q       []float32 // one value for each action
	Chosen  int       // the action to mark; -1 for none
	Note    string    // why the marked action is not the agent's own choice, such as "SERVE"
	Values  []float32 // the best Q-value of each recent step, oldest first; NaN where there is none
	Events  []Event   // what came of each of those steps

	Inputs []*image.Gray // the frames that the agent sees, oldest first
	Keys   [][2]string   // a key and its use, listed under the screen
}

// Event is what came of a step.
type Event struct {
	Reward   int
	LifeLost bool
}

// PlottedValues is how many of Scene.Values fit in the plot.
const PlottedValues = 240
