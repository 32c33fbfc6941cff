// Package backends lists the implementations of nn.Backend.
package backends

import (
	"fmt"
	"strings"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast"
	"github.com/breakout/breakout/internal/nn/graph"
	"github.com/breakout/breakout/internal/sys/pool"
)

// The backends' names in settings and flags.
const (
	Fast     = "fast"
	Gorgonia = "gorgonia"
)

// Names lists the backends, the default first.
var Names = []string{Fast, Gorgonia}

// New returns a backend whose weights are all zero. An empty name means the default.
func New(name string, shape nn.Shape, threads *pool.Pool) (nn.Backend, error) {
	if err := shape.Validate(); err != nil {
		return nil, err
	}
	switch name {
	case Fast, "":
		return fast.New(shape, threads), nil
	case Gorgonia:
		return graph.New(shape, threads), nil
	}
	return nil, fmt.Errorf("unknown backend %q: use %s", name, strings.Join(Names, " or "))
}

// SampleBytes is about the most working memory that a backend takes for each step of a batch.
func SampleBytes(name string) int {
	if name == Gorgonia {
		return 16 << 20
	}
	return 1 << 20
}

// ShardBytes is about what a backend takes for each shard, whatever its size.
func ShardBytes(name string, shape nn.Shape) int {
	if name == Gorgonia {
		return 4 * 4 * shape.Size()
	}
	return 4 * (shape.Size() - shape.Branches()*shape.Width*nn.Features)
}
