package nn

import "math"

// LinearHead is the usual DQN's: one output for each action, which is its Q-value.
const LinearHead = "linear"

type linear struct{ actions int }

func newLinear(actions int) Head { return linear{actions} }

func (h linear) Outputs() int { return h.actions }

func (linear) Value(outputs []float32, action int) float32 { return outputs[action] }

func (linear) Values(outputs, q []float32) { copy(q, outputs) }

func (h linear) Loss(outputs []float32, td TDTarget, gradient []float32) float64 {
	loss, byQ := temporalDifference(h, outputs, td)
	gradient[td.Action] += byQ
	return loss
}

// temporalDifference is the loss of a head that learns one number for each action, and the gradient of
// the batch's mean loss by that Q-value. Half the squared error gives equation (35).
func temporalDifference[H Head](head H, outputs []float32, td TDTarget) (loss float64, byQ float32) {
	target := td.Reward
	if td.Next != nil {
		target += float32(td.Discount * head.Value(td.Next, td.NextAction)) // the conversion keeps Arm from fusing the two steps
	}
	target -= td.Penalty

	miss := float64(head.Value(outputs, td.Action) - target)
	size := float64(td.BatchSize)
	if td.Huber && math.Abs(miss) > 1 {
		return math.Abs(miss) - 0.5, float32(math.Copysign(1, miss) / size)
	}
	return miss * miss / 2, float32(miss / size)
}
