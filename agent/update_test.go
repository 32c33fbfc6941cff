package agent

import (
	"math"
	"testing"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/testkit"
)

// disagreeing has an online network that prefers action 1, and a target network that prefers action 2.
type disagreeing struct {
	nn.Backend
	dq float32
}

func (*disagreeing) Forward(b *nn.Batch) {
	b.Q[0] = 3
	copy(b.NextQ, []float32{5, 6, 4})
	copy(b.FrozenQ, []float32{10, 20, 30})
}

func (d *disagreeing) Backward(dq []float32) { d.dq = dq[0] }

func TestTheTargetIsDoubleDQNs(t *testing.T) {
	for _, c := range []struct {
		target, loss        string
		steps               int
		terminal            bool
		wantSlope, wantLoss float64
	}{
		{"double", "squared", 1, false, 3 - (1 + 0.5*20), 32},
		{"max", "squared", 1, false, 3 - (1 + 0.5*30), 84.5},
		{"double", "squared", 1, true, 3 - 1, 2},
		{"double", "huber", 1, false, -1, 7.5},
		{"double", "squared", 3, false, 3 - (1.75 + 0.125*20), 0.78125},
		{"double", "squared", 3, true, 3 - 1.75, 0.78125},
	} {
		s := DefaultSettings()
		s.Target, s.Loss, s.Gamma, s.BatchSize, s.ReturnSteps = c.target, c.loss, 0.5, 1, c.steps
		ring, backend := testkit.Must(replay.New(4, 0))(t), &disagreeing{}
		ring.Begin(new(nn.Frame))
		for step := range c.steps {
			ring.Add(0, 1, c.terminal && step == c.steps-1, new(nn.Frame))
		}
		u := newUpdate(s, 3, backend)
		u.load(ring, []int{0})
		u.computeGradient()
		if float64(backend.dq) != c.wantSlope || math.Abs(u.stats.Loss-c.wantLoss) > 1e-9 {
			t.Errorf("%+v: got slope %g and loss %g", c, backend.dq, u.stats.Loss)
		}
		ring.Close()
	}
}

// byFrame values a state by its newest frame's first pixel, p: the target network gives p, 3p and 2p.
type byFrame struct {
	nn.Backend
	dq []float32
}

func (*byFrame) Forward(b *nn.Batch) {
	clear(b.Q)
	for i, state := range b.Frozen {
		p := float32(state[nn.History-1][0])
		copy(b.FrozenQ[3*i:], []float32{p, 3 * p, 2 * p})
	}
}

func (f *byFrame) Backward(dq []float32) { f.dq = dq }

func TestTheActionGapLowersTheTargetOfAllButTheBestAction(t *testing.T) {
	s := DefaultSettings()
	s.Target, s.Loss, s.Gamma, s.BatchSize, s.ActionGap = "max", "squared", 0.5, 4, 0.25
	ring, backend := testkit.Must(replay.New(8, 0))(t), &byFrame{}
	defer ring.Close()
	ring.Begin(&nn.Frame{4})
	ring.Add(0, 1, false, &nn.Frame{8})
	ring.Add(1, 1, false, &nn.Frame{16})
	ring.Add(2, 1, true, &nn.Frame{})
	ring.Begin(&nn.Frame{32})
	ring.Add(0, 0, false, &nn.Frame{64})
	u := newUpdate(s, 3, backend)
	for range 2 { // the second time, from the cache
		u.load(ring, []int{0, 1, 2, 3})
		u.computeGradient()
		for i, want := range []float32{1 + 0.5*24 - 0.25*8, 1 + 0.5*48, 1 - 0.25*16, 0.5*192 - 0.25*64} {
			if got := -4 * backend.dq[i]; got != want {
				t.Errorf("step %d has the target %g, want %g", i, got, want)
			}
		}
	}
}
