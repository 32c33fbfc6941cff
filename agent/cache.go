package agent

// targetCache keeps the target network's outputs for the stored states that it has valued. They
// cannot change until that network is next synced.
type targetCache struct {
	starts  map[int]int // by a state's id: where its row is
	values  []float32   // rows × outputs
	outputs int
}

const cacheRowBytes = 40 // in starts

func newTargetCache(rows, outputs int) targetCache {
	return targetCache{starts: map[int]int{}, values: make([]float32, 0, rows*outputs), outputs: outputs}
}

func (c *targetCache) clear() {
	clear(c.starts)
	c.values = c.values[:0]
}

// makeRoom starts afresh unless there is room for so many more rows.
func (c *targetCache) makeRoom(rows int) {
	if len(c.values)+rows*c.outputs > cap(c.values) {
		c.clear()
	}
}

func (c *targetCache) row(id int) []float32 { return c.values[c.starts[id]:][:c.outputs] }

func (c *targetCache) holds(id int) bool {
	_, held := c.starts[id]
	return held
}

// claim gives a state a row, which the caller must then fill.
func (c *targetCache) claim(id int) {
	c.starts[id] = len(c.values)
	c.values = c.values[:len(c.values)+c.outputs]
}
