package replay

import "math/rand/v2"

// A Sampler chooses the steps of a batch.
type Sampler interface {
	// Fill appends steps that the store holds to serials, until there are count.
	Fill(serials []int, count int, store *Store, rng *rand.Rand) []int
}

// Chains draws a slot uniformly, and takes its step and those that follow at strides of ReturnSteps,
// so that each starts where the last one's return ends. With a Length of 1 it is uniform sampling.
//
// Each step is at least ReturnSteps slots before the newest, so that its return cannot change any
// more. The store's size must exceed ReturnSteps, and that many steps must have been stored.
type Chains struct{ Length, ReturnSteps int }

// Fill implements Sampler. A chain wraps from the newest steps to the oldest, so that neither are drawn less.
func (c Chains) Fill(serials []int, count int, store *Store, rng *rand.Rand) []int {
	oldest, end := store.Window()
	span := end - c.ReturnSteps - oldest + 1
	// No two slots in a row lack a step, so this ends soon.
	for len(serials) < count {
		first := span - 1 - rng.IntN(span)
		for i := range min(c.Length, count-len(serials)) {
			if serial := oldest + (first+i*c.ReturnSteps)%span; store.Holds(serial) {
				serials = append(serials, serial)
			}
		}
	}
	return serials
}
