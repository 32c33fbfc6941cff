package replay

import (
	"io"
	"math/rand/v2"
)

// Chains draws a slot uniformly, and takes its step and those that follow at strides of ReturnSteps,
// so that each starts where the last one's return ends. With a Length of 1 it is uniform sampling.
type Chains struct{ Length, ReturnSteps int }

// Fill implements Sampler. A chain wraps from the newest steps to the oldest, so that neither are drawn less.
func (c Chains) Fill(ids []int, count int, buffer Buffer, rng *rand.Rand) []int {
	// No two slots in a row lack a step, so this ends soon.
	for len(ids) < count {
		store := 0
		if len(buffer) > 1 {
			store = rng.IntN(len(buffer))
		}
		oldest, end := buffer[store].Window()
		span := end - c.ReturnSteps - oldest + 1
		first := span - 1 - rng.IntN(span)
		for i := range min(c.Length, count-len(ids)) {
			if serial := oldest + (first+i*c.ReturnSteps)%span; buffer[store].Holds(serial) {
				ids = append(ids, buffer.ID(store, serial))
			}
		}
	}
	return ids
}

// Weigh implements Sampler.
func (Chains) Weigh(_ []int, weights []float32) {
	for i := range weights {
		weights[i] = 1
	}
}

// Report implements Sampler.
func (Chains) Report(int, float64) {}

// Write implements Sampler.
func (Chains) Write(io.Writer) error { return nil }

// Read implements Sampler.
func (Chains) Read(io.Reader, Buffer) error { return nil }
