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
	Parts // their number
)

// Batch holds the states of one update, and receives their outputs.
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

// A Backend holds the networks and does their arithmetic. An update is Forward, Backward, Apply.
// The first two only read the weights, so actors may run beside them.
//
// A state's outputs are the same bits whatever else is in its batch.
type Backend interface {
	NewActor() Actor
	// Forward fills in the batch's results; the caller sizes them.
	Forward(batch *Batch)
	// Backward takes the gradient of the loss by each of the last batch's Outputs.
	Backward(dOutputs []float32)
	// Apply moves the online weights against that gradient.
	Apply(step Step)
	// Evaluate sets the online network's outputs for some states, whose ids count in cells. It may
	// come between Backward and Apply.
	Evaluate(cells []cell.Cell, states []State, outputs []float32)
	// SyncTarget copies the online weights to the target network.
	SyncTarget()
	// Export and Import copy a part in the layout of Shape.Tensors.
	Export(part Part, to []float32)
	Import(part Part, from []float32)
}
