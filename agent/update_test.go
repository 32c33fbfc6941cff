package agent

import (
	"math"
	"testing"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

type unmoved struct{ nn.Backend }

func (unmoved) Apply(nn.Step) {}

// withBackend returns an agent of three actions whose network is the given one.
func withBackend(t *testing.T, s Settings, backend nn.Shard) *Agent {
	s.HeadWidth = 1
	a := testkit.Must(New("game", 3, s, 1))(t)
	t.Cleanup(a.Close)
	a.backend, a.shards[0].network = unmoved{}, backend
	return a
}

// disagreeing has an online network that prefers action 1, and a target network that prefers action 2.
type disagreeing struct {
	dq float32
}

func (*disagreeing) Forward(b *nn.Batch) {
	b.Outputs[0] = 3
	copy(b.NextOutputs, []float32{5, 6, 4})
	copy(b.TargetOutputs, []float32{10, 20, 30})
}

func (d *disagreeing) Backward(dq []float32) { d.dq = dq[0] }

func TestTheTargetIsDoubleDQNs(t *testing.T) {
	for _, c := range []struct {
		target, loss           string
		steps                  int
		terminal               bool
		wantGradient, wantLoss float64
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
		backend := &disagreeing{}
		a := withBackend(t, s, backend)
		ring := a.buffer[0]
		ring.Begin(new(env.Frame))
		for step := range c.steps {
			ring.Add(0, 1, c.terminal && step == c.steps-1, new(env.Frame))
		}
		a.counters.Drawn = []int{0}
		a.computeGradient()
		if float64(backend.dq) != c.wantGradient || math.Abs(a.shards[0].stats.Loss-c.wantLoss) > 1e-9 {
			t.Errorf("%+v: got gradient %g and loss %g", c, backend.dq, a.shards[0].stats.Loss)
		}
	}
}

// byFrame values a state by its newest frame's first pixel, p: the target network gives p, 3p and 2p.
type byFrame struct {
	dq []float32
}

func (*byFrame) Forward(b *nn.Batch) {
	clear(b.Outputs)
	for i, state := range b.TargetStates {
		p := float32(b.Cells[state[nn.History-1][0]][0])
		copy(b.TargetOutputs[3*i:], []float32{p, 3 * p, 2 * p})
	}
}

func (f *byFrame) Backward(dq []float32) { f.dq = dq }

func TestTheActionGapLowersTheTargetOfAllButTheBestAction(t *testing.T) {
	s := DefaultSettings()
	s.Target, s.Loss, s.Gamma, s.BatchSize, s.ActionGap = "max", "squared", 0.5, 4, 0.25
	backend := &byFrame{}
	a := withBackend(t, s, backend)
	ring := a.buffer[0]
	ring.Begin(&env.Frame{4})
	ring.Add(0, 1, false, &env.Frame{8})
	ring.Add(1, 1, false, &env.Frame{16})
	ring.Add(2, 1, true, &env.Frame{})
	ring.Begin(&env.Frame{32})
	ring.Add(0, 0, false, &env.Frame{64})
	for range 2 { // the second time, from the cache
		a.counters.Drawn = []int{0, 1, 2, 3}
		a.computeGradient()
		for i, want := range []float32{1 + 0.5*24 - 0.25*8, 1 + 0.5*48, 1 - 0.25*16, 0.5*192 - 0.25*64} {
			if got := -4 * backend.dq[3*i+a.shards[0].Actions[i]]; got != want {
				t.Errorf("step %d has the target %g, want %g", i, got, want)
			}
		}
	}
}

// favouring values the second of three actions 1 above the others.
type favouring struct{}

func (favouring) Outputs(_ *env.Observation, outputs []float32) { copy(outputs, []float32{0, 1, 0}) }

func TestTheTemperatureOfPlayRisesUntilARewardOrANewLife(t *testing.T) {
	s := DefaultSettings()
	s.Temperature, s.TemperatureRiseSteps = 0.1, 1
	a := withBackend(t, s, nil)
	a.actors[0].policy.actor = favouring{}
	observation := new(env.Observation)
	check := func(when string, temperature float64) {
		const draws = 4000
		best := 0
		for range draws {
			best += a.Act(observation, 0) % 2
		}
		if want := 1 / (1 + 2*math.Exp(-1/temperature)); math.Abs(float64(best)/draws-want) > 0.025 {
			t.Errorf("%s, the best action is drawn %d times in %d, want a share of %.3f", when, best, draws, want)
		}
	}
	observe := func(times int, step env.Step) {
		for range times {
			testkit.Check(t, a.Observe(step, observation))
		}
	}
	a.Begin(observation)
	observe(9, env.Step{})
	check("after nine quiet steps", 1)
	observe(1, env.Step{Reward: 1})
	check("after a reward", 0.1)
	observe(9, env.Step{})
	a.Begin(observation)
	check("in a new life", 0.1)
}

func TestStepsThatAreDrawnOftenWeighLessAndGetTheirLossAsPriority(t *testing.T) {
	s := DefaultSettings()
	s.Loss, s.BatchSize, s.PriorityExponent, s.PriorityCorrection = "squared", 2, 1, 0.5
	backend := &byFrame{}
	a := withBackend(t, s, backend)
	for range 2 {
		a.buffer[0].Begin(new(env.Frame))
		a.buffer[0].Add(0, 1, true, new(env.Frame))
	}
	a.sampler.Fill(nil, 1, a.buffer, a.counters.Sample.Rand)
	a.sampler.Report(1, 16)
	a.counters.Drawn = []int{0, 1}
	a.computeGradient()
	if backend.dq[0] != -0.5 || backend.dq[3] != -0.125 {
		t.Errorf("the gradients are %v", backend.dq)
	}
	// Both now have the priority 0.5, and a step with 2 weighs half as much.
	a.finishUpdate()
	weights := make([]float32, 2)
	if a.sampler.Weigh([]int{0, 1}, weights); weights[0] != 1 || weights[1] != 1 {
		t.Errorf("after equal losses the weights are %v", weights)
	}
	a.sampler.Report(1, 2)
	if a.sampler.Weigh([]int{0, 1}, weights); weights[0] != 1 || weights[1] != 0.5 {
		t.Errorf("the weights are %v", weights)
	}
}

func TestRewardsAreClippedAndOnlyALostLifeCostsThePenalty(t *testing.T) {
	s := DefaultSettings()
	s.Head, s.LifePenalty = nn.LinearHead, 3
	for step, want := range map[env.Step]float32{
		{Reward: 7}:                      1,
		{Reward: -700}:                   -1,
		{Reward: 7, LifeLost: true}:      -2,
		{LifeLost: true, GameOver: true}: -3,
		{GameOver: true}:                 0,
		{Truncated: true}:                0,
	} {
		a := withBackend(t, s, nil)
		a.Begin(new(env.Observation))
		testkit.Check(t, a.Observe(step, new(env.Observation)))
		if got, _, _ := a.buffer[0].Return(0, 1, 1); got != want {
			t.Errorf("%+v is stored with the reward %g, want %g", step, got, want)
		}
	}
}
