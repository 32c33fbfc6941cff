// Package pretrained holds the built-in Breakout agent. A later release may hold a better one.
package pretrained

import (
	_ "embed" // for the model
	"strings"

	"github.com/breakout/breakout/agent"
)

// docs/results.md has the command that made it.
//
//go:embed breakout.safetensors
var file string

// Model reads the built-in agent.
func Model() (*agent.Model, error) {
	return agent.ReadModel(strings.NewReader(file), int64(len(file)))
}

// The temperature at which it plays best, as eval.Protocol's fields of those names. Played greedily,
// it can send the ball round the same path for ever.
const (
	Temperature          = 0.01
	TemperatureRiseSteps = 150
)
