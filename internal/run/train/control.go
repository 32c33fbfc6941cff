package train

import (
	"bytes"
	"errors"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
)

// A controlTest finds out from the screen alone whether an agent's actions matter. It has two
// emulators of its own, so that the player's is left as it is.
type controlTest struct {
	rom, game string
	emulators [2]*ale.Emulator // opened when first needed
	screens   [2][]byte
}

func (c *controlTest) open() (err error) {
	for i := range c.emulators {
		if c.emulators[i], err = ale.Open(c.game, ale.WithROM(c.rom)); err != nil {
			return err
		}
		width, height := c.emulators[i].Size()
		c.screens[i] = make([]byte, width*height)
	}
	return nil
}

func (c *controlTest) close() {
	for _, emulator := range c.emulators {
		if emulator != nil {
			emulator.Close()
		}
	}
}

// matters reports whether two ways of playing on from a saved emulator come to look different, within
// markPeriodSteps and within that life.
func (c *controlTest) matters(saved []byte) (bool, error) {
	if c.emulators[1] == nil {
		if err := c.open(); err != nil {
			return false, err
		}
	}
	first := c.emulators[0]
	if err := errors.Join(first.UnmarshalBinary(saved), c.emulators[1].UnmarshalBinary(saved)); err != nil {
		return false, err
	}
	lives, actions := first.Lives(), len(first.Actions())
	for frame := 0; frame < markPeriodSteps*env.FramesPerStep && first.Lives() >= lives && !first.GameOver(); frame++ {
		for i, emulator := range c.emulators {
			// They take the actions in pairs from the end, where most games have opposite moves. Each is
			// held for a while, since a paddle takes that long to come away from a wall.
			const holdFrames = 16
			if _, err := emulator.Act(actions - 1 - (2*(frame/holdFrames)+i)%actions); err != nil {
				return false, err
			}
			emulator.Gray(c.screens[i])
		}
		if !bytes.Equal(c.screens[0], c.screens[1]) {
			return true, nil
		}
	}
	return false, nil
}
