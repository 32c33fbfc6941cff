package agent

import (
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
)

// Values returns the online network's Q-values: for each observation in turn, one for each action.
// Calling it changes nothing in training.
func (a *Agent) Values(observations []env.Observation) (q []float32) {
	const statesAtOnce = 64
	a.pool.Wait()
	var cells cell.Set
	pictures := make([][nn.History]cell.Picture, statesAtOnce)
	size := a.head.Outputs()
	outputs := make([]float32, statesAtOnce*size)
	for some := range slices.Chunk(observations, statesAtOnce) {
		cells.Reset()
		states := make([]nn.State, len(some))
		lastFrame, lastPicture := new(env.Frame), new(cell.Picture) // both black
		for i := range some {
			for f := range some[i] {
				frame, picture := &some[i][f], &pictures[i][f]
				cells.CutLike(picture, frame, lastPicture, lastFrame)
				states[i][f] = picture
				lastFrame, lastPicture = frame, picture
			}
		}
		a.backend.Evaluate(cells.Cells(), states, outputs)
		for i := range some {
			for action := range a.shape.Actions {
				q = append(q, a.head.Value(outputs[i*size:][:size], action))
			}
		}
	}
	return q
}
