package testkit

import "math/rand/v2"

const (
	catchSide  = 84
	catchLanes = 3
	// A ball falls for two steps.
	catchFrames = 8
)

// Catch is a small fake game for unit tests. A ball falls in one of three lanes, and the action
// is the lane to stand in. A catch scores 4, a miss costs one of three lives, and 20 balls end the game.
type Catch struct {
	Seed                uint64
	rng                 *rand.Rand
	lane, frames, lives int
}

// Actions implements env.Emulator.
func (c *Catch) Actions() []string { return []string{"LEFT", "NOOP", "RIGHT"} }

// Size implements env.Emulator.
func (c *Catch) Size() (width, height int) { return catchSide, catchSide }

// Reset implements env.Emulator.
func (c *Catch) Reset() error {
	c.Seed++
	c.rng = rand.New(rand.NewPCG(c.Seed, 0))
	c.lane = c.rng.IntN(catchLanes)
	c.frames = 0
	c.lives = 3
	return nil
}

// Act implements env.Emulator.
func (c *Catch) Act(action int) (reward int, err error) {
	c.frames++
	if c.frames%catchFrames != 0 {
		return 0, nil
	}
	if action == c.lane {
		reward = 4
	} else {
		c.lives--
	}
	c.lane = c.rng.IntN(catchLanes)
	return reward, nil
}

// Lives implements env.Emulator.
func (c *Catch) Lives() int { return c.lives }

// GameOver implements env.Emulator.
func (c *Catch) GameOver() bool { return c.lives == 0 || c.frames == 20*catchFrames }

// Gray implements env.Emulator.
func (c *Catch) Gray(to []byte) {
	clear(to)
	top, left := 8*(1+c.frames%catchFrames), 8+28*c.lane
	for i := range 8 * 8 {
		to[(top+i/8)*catchSide+left+i%8] = 255
	}
}
