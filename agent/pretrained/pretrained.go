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
