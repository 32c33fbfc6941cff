package agent

import (
	"math"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/replay"
)

// frozenPerSample bounds a pass of the target network, in batches.
const frozenPerSample = 2

// update turns a batch of transitions into a gradient.
type update struct {
	backend              nn.Backend
	actions, returnSteps int
	gamma, actionGap     float32
	double, huber        bool
	cache                targetCache
	fillAhead            bool   // most transitions will be sampled before the next target copy
	job                  func() // computeGradient, bound once because binding allocates

	batch   nn.Batch
	samples []sample
	missed  []int // the serial of each of batch.Frozen
	dq      []float32
	stats   Stats
}

type sample struct {
	first, next      int // the serials of its state, and of the one after its return
	reward, discount float32
	terminal         bool
}

func newUpdate(s Settings, actions int, backend nn.Backend) *update {
	slots := replay.Slots(s.BufferSize, 0)
	u := &update{
		backend: backend, actions: actions, returnSteps: s.ReturnSteps,
		gamma: float32(s.Gamma), actionGap: float32(s.ActionGap), double: s.Target == "double", huber: s.Loss == "huber",
		cache: targetCache{tags: make([]int, slots), values: make([]float32, slots*actions), actions: actions},
		batch: nn.Batch{
			Q: make([]float32, s.BatchSize), NextQ: make([]float32, s.BatchSize*actions),
			FrozenQ: make([]float32, frozenPerSample*s.BatchSize*actions),
		},
		dq: make([]float32, s.BatchSize),
	}
	u.fillAhead = s.TargetPeriodSteps/s.UpdatePeriodSteps >= s.BufferSize/(s.BatchSize*s.UpdatesPerPeriod)
	u.job = u.computeGradient
	return u
}

func (u *update) load(ring *replay.Ring, serials []int) {
	b := &u.batch
	b.States, b.Actions, b.Next, b.Frozen = b.States[:0], b.Actions[:0], b.Next[:0], b.Frozen[:0]
	u.samples, u.missed = u.samples[:0], u.missed[:0]
	for _, serial := range serials {
		t := ring.At(serial)
		b.States, b.Actions = append(b.States, t.State), append(b.Actions, t.Action)
		reward, discount, last := ring.Return(serial, u.returnSteps, u.gamma)
		if u.actionGap > 0 {
			u.needFrozen(serial, t.State)
		}
		t = ring.At(last)
		u.samples = append(u.samples, sample{serial, last + 1, reward, discount, t.Terminal})
		if t.Terminal {
			continue
		}
		if u.double {
			b.Next = append(b.Next, t.Next)
		}
		u.needFrozen(last+1, t.Next)
	}
	if len(u.missed) > 0 && u.fillAhead {
		u.topUp(ring)
	}
}

// needFrozen sends a state through the target network, unless its values are cached.
func (u *update) needFrozen(serial int, state nn.State) {
	if u.cache.claim(serial) {
		u.batch.Frozen, u.missed = append(u.batch.Frozen, state), append(u.missed, serial)
	}
}

// topUp adds uncached transitions to a pass of the target network that is needed anyway. A pass
// mostly waits for its weights, and neighbouring states share most of their patches.
func (u *update) topUp(ring *replay.Ring) {
	oldest, end := ring.Window()
	for serial := end - 1; serial >= oldest && len(u.missed) < frozenPerSample*len(u.samples); serial-- {
		if u.cache.holds(serial+1) || !ring.Holds(serial) {
			continue
		}
		if t := ring.At(serial); !t.Terminal {
			u.needFrozen(serial+1, t.Next)
		}
	}
}

func (u *update) computeGradient() {
	b := &u.batch
	u.backend.Forward(b)
	for i, serial := range u.missed {
		copy(u.cache.row(serial), b.FrozenQ[i*u.actions:])
	}
	u.stats = Stats{Updates: 1, Live: b.Live}
	size, nextQ := float64(len(u.samples)), b.NextQ
	for i, s := range u.samples {
		target := s.reward
		if !s.terminal {
			// The target network values the next action. In Double DQN the online network picks it.
			frozen := u.cache.row(s.next)
			picker := frozen
			if u.double {
				picker, nextQ = nextQ[:u.actions], nextQ[u.actions:]
			}
			target += s.discount * frozen[argmax(picker)]
		}
		if u.actionGap > 0 {
			// Advantage learning keeps the best action's value, and widens its lead over the others.
			frozen := u.cache.row(s.first)
			target -= u.actionGap * (frozen[argmax(frozen)] - frozen[b.Actions[i]])
		}
		loss, slope := u.loss(float64(b.Q[i] - target))
		u.dq[i] = float32(slope / size)
		u.stats.Loss += loss / size
		u.stats.Q += float64(b.Q[i]) / size
	}
	u.backend.Backward(u.dq)
}

// loss is half the squared error, whose slope gives equation (35), or Huber's loss.
func (u *update) loss(tdError float64) (loss, slope float64) {
	if u.huber && math.Abs(tdError) > 1 {
		return math.Abs(tdError) - 0.5, math.Copysign(1, tdError)
	}
	return tdError * tdError / 2, tdError
}

// argmax takes the first of equal values.
func argmax(values []float32) (best int) {
	for i, v := range values {
		if v > values[best] {
			best = i
		}
	}
	return best
}

// targetCache keeps the target network's Q-values of each stored state. They cannot
// change until the next copy to that network.
type targetCache struct {
	tags    []int // serial+1 of the state in each row
	values  []float32
	actions int
}

func (c *targetCache) clear() { clear(c.tags) }

func (c *targetCache) row(serial int) []float32 {
	return c.values[serial%len(c.tags)*c.actions:][:c.actions]
}

func (c *targetCache) holds(serial int) bool { return c.tags[serial%len(c.tags)] == serial+1 }

// claim reports whether the caller must fill the state's row.
func (c *targetCache) claim(serial int) bool {
	tag := &c.tags[serial%len(c.tags)]
	missed := *tag != serial+1
	*tag = serial + 1
	return missed
}
