package nn

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
)

// Part names one of the weight-sized arrays that a Backend holds.
type Part int

// The parts, in the order in which a checkpoint stores them.
const (
	Online Part = iota
	Target
	FirstMoment
	SecondMoment
	Average // of the online weights; only some runs keep it
	Parts   // their number
)

// Batch holds the states of one shard of an update, and receives their outputs.
type Batch struct {
	Cells        []cell.Cell // no two are equal
	States       []State
	Actions      []int
	Next         []State // states to value with the online network
	TargetStates []State // states to value with the target network

	// Each is states × Shape.Outputs. Without an output layer, only the output of a state's action is
	// sure to be set in Outputs.
	Outputs, NextOutputs, TargetOutputs []float32

	Live float64 // the share of features that are not zero in at least one of States
}

// Adam's decay rates.
const (
	AdamBeta1 = 0.9
	AdamBeta2 = 0.999
)

// Step describes one step of the optimiser.
type Step struct {
	HeavyBall    bool // equation (38); otherwise Adam
	LearningRate float64
	Momentum     float64 // heavy ball's β
	AdamEpsilon  float64
	Count        int // 1 for the first step

	// These change the coordinates in which the optimiser works, and not what the network computes.

	// EncoderGain multiplies LearningRate in the convolutions. 0 means 1.
	EncoderGain float64
	// MotionGain steps the first convolution as if what moves in its input were this many times as
	// bright: ScaleMotion is applied to its gradient, and again to its movement. 0 means 1.
	MotionGain float32
	// Whitening, unless nil, is applied likewise: to the gradient before ScaleMotion, and to the movement after it.
	Whitening *Whitening
	// ActionGain steps the head as if what sets one action's input apart from the others' were this
	// many times as large: StressActions is applied to its movement, with the gain's square. 0 means 1.
	ActionGain float32
}

// InEncoder is the step as the convolutions take it.
func (s Step) InEncoder() Step {
	s.LearningRate *= max(s.EncoderGain, 1)
	return s
}

// An Actor gives the online network's outputs for one state. It belongs to one goroutine.
type Actor interface {
	Outputs(observation *env.Observation, outputs []float32)
}

// A Shard finds the gradient of a part of an update's batch. Shards may work side by side, and only
// read the weights, so actors may run beside them.
type Shard interface {
	// Forward fills in the batch's results; the caller sizes them.
	Forward(batch *Batch)
	// Backward takes the gradient of the loss by each of the last batch's Outputs.
	Backward(dOutputs []float32)
}

// A Sync copies the online weights to the target network. It also does what else needs a pass over all the weights.
type Sync struct {
	Kept         float32 // first, the online weights shrink to this share; 0 leaves them
	AverageShare float32 // last, the average moves this share of the way to them
}

// Apply makes the sync on equal stretches of three parts.
func (s Sync) Apply(online, target, average []float32) {
	const negligible = 1e-15 // a weight with no gradient would go on to denormals, which are slow
	if s.Kept > 0 {
		for i, w := range online {
			online[i] = s.Kept * w
			if w*w < negligible*negligible {
				online[i] = 0
			}
		}
	}
	copy(target, online)
	if s.AverageShare > 0 {
		for i, w := range online {
			average[i] += float32(s.AverageShare * (w - average[i])) // the conversion keeps Arm from fusing the two steps
		}
	}
}

// A Backend holds the networks and does their arithmetic. An update is Forward and Backward on each
// of its shards, and then Apply.
//
// A state's outputs are the same bits whatever else is in its batch.
type Backend interface {
	NewActor() Actor
	NewShard() Shard
	// Apply moves the online weights against the shards' gradients, summed in the order of NewShard.
	Apply(step Step)
	// Evaluate sets the online network's outputs for some states, whose ids count in cells. It may
	// come between Backward and Apply.
	Evaluate(cells []cell.Cell, states []State, outputs []float32)
	SyncTarget(sync Sync)
	// Export and Import copy a part in the layout of Shape.Tensors.
	Export(part Part, to []float32)
	Import(part Part, from []float32)
}
