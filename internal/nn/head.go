package nn

import (
	"maps"
	"slices"
)

// A Head gives the network's raw outputs their meaning, and says what is to be learnt from a step.
// The backends know only how many outputs there are.
type Head interface {
	// Outputs is the number of raw outputs for one state.
	Outputs() int
	// Value is an action's Q-value, given a state's outputs.
	Value(outputs []float32, action int) float32
	// Values sets q to every action's Value.
	Values(outputs, q []float32)
	// Loss returns one sample's loss. To gradient, which starts at zero, it adds the gradient of the
	// batch's mean loss by each output.
	Loss(outputs []float32, td TDTarget, gradient []float32) float64
}

// A Distribution is a Head whose values are the means of softmax distributions. Its logits are linear
// in the outputs, as the values of any other head must be. An ONNX file is built on that.
type Distribution interface {
	Returns() []float32
	Logits(outputs []float32, action int) []float32
}

// Heads makes each head, by its name in settings and model files.
var Heads = map[string]func(actions int) Head{
	PaperHead:       newLinear, // its outputs are the Q-values too; Shape says how they are computed
	LinearHead:      newLinear,
	DuellingHead:    newDuelling,
	CategoricalHead: newCategorical,
}

// HeadNames lists the heads.
func HeadNames() []string { return slices.Sorted(maps.Keys(Heads)) }

// A TDTarget is what one sampled step's Q-value should move toward: its reward, and the target
// network's discounted value of the state that it led to.
type TDTarget struct {
	Action           int
	Reward, Discount float32   // over the steps of its return
	Next             []float32 // the target network's outputs after them; nil if a life ended
	NextAction       int       // the action to value there
	Penalty          float32   // what advantage learning takes off the target

	Huber     bool // Huber's loss, and not half the squared error
	BatchSize int
}

// Greedy sets q to each action's Q-value, and returns the action with the highest, the first of equals.
func Greedy(head Head, outputs, q []float32) (best int) {
	head.Values(outputs, q)
	for action := range q {
		if q[action] > q[best] {
			best = action
		}
	}
	return best
}
