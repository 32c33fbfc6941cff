package agent

// targetCache keeps the target network's outputs for each stored state. They cannot change until
// the next copy to that network.
type targetCache struct {
	tags    []int     // by row: 1 + the serial of its state, or 0
	values  []float32 // rows × outputs
	outputs int
}

func newTargetCache(rows, outputs int) targetCache {
	return targetCache{tags: make([]int, rows), values: make([]float32, rows*outputs), outputs: outputs}
}

func targetCacheRowBytes(outputs int) int { return 8 + 4*outputs }

func (c *targetCache) clear() { clear(c.tags) }

func (c *targetCache) row(serial int) []float32 {
	return c.values[serial%len(c.tags)*c.outputs:][:c.outputs]
}

func (c *targetCache) holds(serial int) bool { return c.tags[serial%len(c.tags)] == serial+1 }

// claim gives a state its row, which the caller must then fill.
func (c *targetCache) claim(serial int) { c.tags[serial%len(c.tags)] = serial + 1 }
