package agent

import "slices"

// targetCache keeps the target network's outputs for the stored states that it has valued. They
// cannot change until that network is next synced.
type targetCache struct {
	entries []cacheEntry // by serial, modulo their number
	values  []float32    // rows × outputs; a large buffer has far more states than get a row
	outputs int
}

type cacheEntry struct {
	tag int // 1 + the serial of its state, or 0
	at  int // where its row starts
}

const cacheEntryBytes = 16

func newTargetCache(states, rows, outputs int) targetCache {
	return targetCache{entries: make([]cacheEntry, states), values: make([]float32, 0, rows*outputs), outputs: outputs}
}

func (c *targetCache) clear() {
	clear(c.entries)
	c.values = c.values[:0]
}

func (c *targetCache) entry(serial int) *cacheEntry { return &c.entries[serial%len(c.entries)] }

func (c *targetCache) row(serial int) []float32 { return c.values[c.entry(serial).at:][:c.outputs] }

func (c *targetCache) holds(serial int) bool { return c.entry(serial).tag == serial+1 }

// claim gives a state a row, which the caller must then fill.
func (c *targetCache) claim(serial int) {
	entry := c.entry(serial)
	if entry.tag == 0 {
		entry.at = len(c.values)
		c.values = slices.Grow(c.values, c.outputs)[:entry.at+c.outputs]
	}
	entry.tag = serial + 1
}
