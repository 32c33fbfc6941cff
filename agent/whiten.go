package agent

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// Whiten makes the agent learn as if the first convolution's patches were whitened, by the fixed
// map that gives the patches of these states a root mean square of scale in every direction.
// An untrained agent's first weights are mapped too; those from NewFromModel stay as they are.
//
// Call it once, before the first step and before an agent's state is restored, which does not hold the map.
func (a *Agent) Whiten(states []env.Observation, scale float64) (err error) {
	if a.whitening, err = nn.NewWhitening(states, scale); err != nil || a.fromModel {
		return err
	}
	a.backend.Export(nn.Online, a.flat)
	a.shape.Whiten(a.flat, a.whitening)
	a.startFrom(a.flat)
	return nil
}
