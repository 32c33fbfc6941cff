package fast

import "github.com/breakout/breakout/internal/nn/fast/kernel"

// A centre makes one head layer's step a centred one: see nn.Step. Blocks may be stepped side by side.
type centre struct {
	*layer
	dense      []float32     // taps × channels: the mean input
	mean       kernel.Sparse // the same, as one vector for each tap
	minusDBias []float32     // chunks × width
	// Each is chunks × taps × width: the mean times a block, before the block's step and after it.
	before, after []float32
}

// measure takes the mean of a stage's learnt rows, and its bias's gradient.
func (c *centre) measure(s *stage, in *kernel.Sparse, gradient []float32) {
	c.layer = s.layer
	c.dense = resize(c.dense, c.taps*c.channels)
	clear(c.dense)
	share := 1 / float32(s.learntRows)
	for i, id := range s.tuples[:s.learntRows*c.taps] {
		mean, values := c.dense[i%c.taps*c.channels:], in.Values(int(id))
		for entry, channel := range in.Channels(int(id)) {
			mean[channel] += share * values[entry]
		}
	}
	c.mean.Reset()
	kernel.Rectify(&c.mean, c.dense, c.channels) // no input is negative, so this only drops the zeros

	c.minusDBias = resize(c.minusDBias, c.chunks*c.width)
	for i := range c.minusDBias {
		c.minusDBias[i] = -gradient[c.biasAt+i]
	}
	c.before = resize(c.before, c.chunks*c.taps*c.width)
	c.after = resize(c.after, len(c.before))
}

// beforeStep centres a block's gradient.
func (c *centre) beforeStep(chunk, tap int, weights, gradient []float32) {
	id := []uint32{uint32(tap)}
	kernel.Outer(gradient, &c.mean, id, c.minusDBias[chunk*c.width:], c.width)
	kernel.Products(c.ofBlock(c.before, chunk, tap), &c.mean, id, weights, c.width, 0)
}

func (c *centre) afterStep(chunk, tap int, weights []float32) {
	kernel.Products(c.ofBlock(c.after, chunk, tap), &c.mean, []uint32{uint32(tap)}, weights, c.width, 0)
}

func (c *centre) ofBlock(products []float32, chunk, tap int) []float32 {
	return products[(chunk*c.taps+tap)*c.width:][:c.width]
}

// takeBackShifts moves the bias so that the blocks' steps leave the sums of the mean input as they were.
func (c *centre) takeBackShifts(weights []float32) {
	for chunk := range c.chunks {
		bias := c.bias(weights, chunk)
		for tap := range c.taps {
			after := c.ofBlock(c.after, chunk, tap)
			for i, before := range c.ofBlock(c.before, chunk, tap) {
				bias[i] -= after[i] - before
			}
		}
	}
}
