package replay

import (
	"io"
	"math/rand/v2"
)

// A Sampler chooses the steps of a batch.
//
// Each step must be at least ReturnSteps slots before the newest of its store, so that its return cannot
// change any more. Each store's size exceeds ReturnSteps, and each has had that many steps.
type Sampler interface {
	// Fill appends steps that the buffer holds to ids, until there are count.
	Fill(ids []int, count int, buffer Buffer, rng *rand.Rand) []int
	// Weigh sets the factor on each drawn step's gradient.
	Weigh(ids []int, weights []float32)
	// Report takes a drawn step's loss. It comes before the next Fill.
	Report(id int, loss float64)
	// Write saves what the sampler has learnt, and Read restores that into a new one.
	Write(w io.Writer) error
	Read(r io.Reader, buffer Buffer) error
}

// Sampling is the settings that choose a sampler, and those that only it uses.
type Sampling struct {
	PriorityExponent   float64 `key:"priority_exponent" min:"0" max:"1" help:"a step is drawn in proportion to its last loss to this power; 0 draws uniformly"`
	PriorityCorrection float64 `key:"priority_correction" min:"0" max:"1" help:"with priorities, the importance weights' β; 1 undoes their bias"`
}

// A SamplerKind is a sampler that has not been made yet.
type SamplerKind struct {
	StepBytes int // what it keeps for each step in the store
	New       func(buffer Buffer, uniform Chains) Sampler
}

// Kind is the list of samplers.
func (s Sampling) Kind() SamplerKind {
	if s.PriorityExponent > 0 {
		return SamplerKind{priorityBytes, func(b Buffer, c Chains) Sampler { return NewPriorities(b, c.ReturnSteps, s) }}
	}
	return SamplerKind{0, func(_ Buffer, c Chains) Sampler { return c }}
}
