package agent

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

func small() Settings {
	s := DefaultSettings()
	s.HeadWidth, s.BufferSize, s.BatchSize, s.WarmupSteps, s.TargetPeriodSteps = 16, 100, 8, 20, 80
	return s
}

// A session is an agent at play.
type session struct {
	*Agent
	t     testing.TB
	env   *env.Env
	games uint64
}

func newSession(t testing.TB, emulator env.Emulator, s Settings, threads int) *session {
	a := testkit.Must(New("game", len(emulator.Actions()), s, threads))(t)
	t.Cleanup(a.Close)
	return &session{Agent: a, t: t, env: testkit.Must(env.New(emulator, env.Options{MaxFrames: 400}))(t)}
}

func (s *session) play(steps int, epsilon float64) (reward int) {
	for steps > 0 {
		switch {
		case !s.env.Playing():
			s.games++
			testkit.Check(s.t, s.env.Reset(s.games))
		case s.env.ServeDue():
			testkit.Must(s.env.Serve())(s.t)
			s.Begin(s.env.Observation())
		default:
			step, err := s.env.Step(s.Act(s.env.Observation(), epsilon))
			testkit.Check(s.t, err)
			testkit.Check(s.t, s.Observe(step, s.env.Observation()))
			s.Learn()
			steps, reward = steps-1, reward+step.Reward
		}
	}
	return reward
}

func TestItLearnsASmallGame(t *testing.T) {
	for _, head := range nn.HeadNames() {
		s := small()
		s.Head, s.HeadWidth, s.Gamma, s.UpdatePeriodSteps, s.LearningRate = head, 32, 0.5, 1, 1e-3
		if head == nn.CategoricalHead {
			s.PriorityExponent = 0.5
		}
		catch := newSession(t, &testkit.Catch{}, s, 1)
		const perfect = 100 * 4
		before := catch.play(200, 1)
		catch.play(500, 0.5)
		if after := catch.play(200, 0); before > perfect/2 || after < perfect*95/100 {
			t.Errorf("the %s head went from %d to %d points of %d", head, before, after, perfect)
		}
	}
}

func TestThreadsAndTheTargetCacheChangeNoBit(t *testing.T) {
	emulator := testkit.Emulator(t, "breakout")
	train := func(seed, threads int, cached bool) []float32 {
		s := small()
		s.Seed, s.ReturnSteps, s.ActionGap, s.ChainLength = seed, 2, 0.5, 3
		game := newSession(t, emulator, s, threads)
		game.shards[0].fillAhead = cached
		for range 300 {
			if !cached {
				game.shards[0].cache.clear()
			}
			game.play(1, 0.3)
		}
		return game.Weights()
	}
	want := train(0, 1, false)
	for threads := 1; threads <= 3; threads++ {
		if !slices.Equal(train(0, threads, true), want) {
			t.Errorf("with the cache on %d threads, the weights differ from those without", threads)
		}
	}
	if slices.Equal(train(1, 1, true), want) {
		t.Error("seeds 0 and 1 gave the same weights")
	}
}

func TestValuesAreThoseOfThePolicyAndChangeNothing(t *testing.T) {
	var observations []env.Observation
	for _, state := range testkit.GameStates(t, 70) {
		observations = append(observations, *state.Observation())
	}
	asked, plain := newSession(t, &testkit.Catch{}, small(), 2), newSession(t, &testkit.Catch{}, small(), 2)
	asked.play(42, 0.5)
	var want []float32
	for i := range observations {
		_, q := asked.actors[0].policy.Best(&observations[i])
		want = append(want, q...)
	}
	if !slices.Equal(asked.Values(observations), want) {
		t.Error("the values differ from the policy's")
	}
	asked.play(10, 0.5)
	if plain.play(52, 0.5); !slices.Equal(asked.Weights(), plain.Weights()) {
		t.Error("asking changed what was learnt")
	}
}

func TestMotionGainScalesOnlyWhatMoves(t *testing.T) {
	s := small()
	s.MotionGain = 8
	stressed, plain := newSession(t, &testkit.Catch{}, s, 1).Weights(), newSession(t, &testkit.Catch{}, small(), 1).Weights()
	const pixels, firstLayer = 8 * 8, 32 * 4 * 8 * 8
	// answer is a filter's output for one pixel with the given brightness in each frame.
	answer := func(weights []float32, filter, pixel int, frames [4]float32) (sum float32) {
		for frame, brightness := range frames {
			sum += brightness * weights[(filter*4+frame)*pixels+pixel]
		}
		return sum
	}
	for frames, gain := range map[[4]float32]float32{{1, 1, 1, 1}: 1, {0, 0, -1, 1}: 8, {2, -1, 0, -1}: 8} {
		for i := range firstLayer / 4 {
			got, want := answer(stressed, i/pixels, i%pixels, frames), gain*answer(plain, i/pixels, i%pixels, frames)
			if max(got-want, want-got) > 1e-5 {
				t.Fatalf("frames %v give %g, want %g", frames, got, want)
			}
		}
	}
	if !slices.Equal(stressed[firstLayer:], plain[firstLayer:]) {
		t.Error("later layers changed")
	}
}

// Heavy ball on an input mapped by A, in the coordinates of the plain input, starts from A·w and moves by A² times its plain movement.
func TestWhiteningAndActionSharingArePlainHeavyBallOnAMappedInput(t *testing.T) {
	emulator := testkit.Emulator(t, "breakout")
	s := small()
	s.Optimizer, s.LearningRate, s.UpdatePeriodSteps, s.TargetPeriodSteps = heavyBall, 100, 100, 100 // one large step, which rounding cannot hide
	plain := newSession(t, emulator, s, 1)
	plain.play(10, 1)
	states, initial := []env.Observation{*plain.env.Observation()}, slices.Clone(plain.Weights())
	whitening := testkit.Must(nn.NewWhitening(states, 0.25))(t)
	applyMaps := func(weights []float32) []float32 {
		plain.shape.Whiten(weights, whitening)
		plain.shape.StressActions(weights, 0.25)
		return weights
	}
	firstMovement := func(a *session) []float32 {
		before := slices.Clone(a.Weights())
		a.play(2*s.UpdatePeriodSteps, 1) // an update takes effect a period after it starts
		for i, w := range a.Weights() {
			before[i] = w - before[i]
		}
		return before
	}
	expectNear := func(what string, got, want []float32) {
		for _, tensor := range plain.shape.Tensors() {
			var miss, size float64
			for i, w := range tensor.Of(want) {
				miss, size = math.Hypot(miss, float64(tensor.Of(got)[i]-w)), math.Hypot(size, float64(w))
			}
			if miss > 0.01*size || size == 0 && !tensor.IsBias() {
				t.Errorf("the %s of %s: off by %g in %g", what, tensor.Name, miss, size)
			}
		}
	}

	shared := s
	shared.ActionSharing = 0.75
	mapped := newSession(t, emulator, shared, 1)
	testkit.Check(t, mapped.Whiten(states, 0.25))
	expectNear("start", mapped.Weights(), applyMaps(initial))

	plain = newSession(t, emulator, s, 1)
	plain.startFrom(mapped.Weights())
	expectNear("movement", firstMovement(mapped), applyMaps(applyMaps(firstMovement(plain))))

	loaded := testkit.Must(NewFromModel(mapped.Model(), shared, 1))(t)
	defer loaded.Close()
	if testkit.Check(t, loaded.Whiten(states, 0.25)); !slices.Equal(loaded.Weights(), mapped.Weights()) {
		t.Error("a model's weights were changed")
	}
}

func TestTheModelIsTheAverageOfTheTargetCopies(t *testing.T) {
	s := small()
	s.AverageCopies = 2
	averaging, plain := newSession(t, &testkit.Catch{}, s, 1), newSession(t, &testkit.Catch{}, small(), 1)
	want := make([]float32, len(plain.Weights()))
	for _, share := range []float32{0.25, 0.25, 0.5} {
		plain.play(s.TargetPeriodSteps, 0.5)
		for i, w := range plain.Weights() {
			want[i] += share * w
		}
	}
	averaging.play(3*s.TargetPeriodSteps, 0.5)
	if !slices.EqualFunc(averaging.Model().file.Weights, want, func(a, b float32) bool { return max(a-b, b-a) < 1e-7 }) {
		t.Error("the model is not the moving average")
	}
	if !slices.Equal(averaging.Weights(), plain.Weights()) {
		t.Error("averaging changed what is learnt")
	}
}

func TestTheAverageLeavesOutUntrainedWeights(t *testing.T) {
	s := small()
	s.AverageCopies, s.BufferSize, s.WarmupSteps = 50, 1000, 3*s.TargetPeriodSteps
	game := newSession(t, &testkit.Catch{}, s, 1)
	initial := slices.Clone(game.Weights())
	// Before the first copy of trained weights, and at it.
	for _, steps := range []int{s.WarmupSteps + s.TargetPeriodSteps/2, s.TargetPeriodSteps / 2} {
		game.play(steps, 0.5)
		model := game.Model().file.Weights
		if slices.Equal(model, initial) || !slices.EqualFunc(model, game.Weights(), func(a, b float32) bool { return max(a-b, b-a) < 1e-7 }) {
			t.Errorf("at step %d the model is not the latest weights", game.actors[0].counters.Steps)
		}
	}
}

func TestWeightDecayShrinksTheWeightsAtATargetCopy(t *testing.T) {
	s := small()
	s.WeightDecay = 40
	decaying, plain := newSession(t, &testkit.Catch{}, s, 1), newSession(t, &testkit.Catch{}, small(), 1)
	for _, game := range []*session{decaying, plain} {
		game.ScaleLearningRate(0.5)
		game.ScaleDecay(0.25)
		game.play(s.TargetPeriodSteps, 0.5)
	}
	const kept = 0.97531 // exp(−10 × 0.000125 × 20 updates)
	if !slices.EqualFunc(decaying.Weights(), plain.Weights(), func(got, w float32) bool { return max(got-kept*w, kept*w-got) < 1e-6 }) {
		t.Errorf("the weights are not %g of those without decay", kept)
	}
}

// Working memory grows when a batch is busier than any before it, and Go's scheduler allocates now and
// then. But what a step, an update or a sync allocates would show in every period between two syncs.
func TestTheLoopAllocatesNothingPerStep(t *testing.T) {
	s := small()
	for threads := 1; threads <= 2; threads++ {
		game := newSession(t, testkit.Emulator(t, "breakout"), s, threads)
		game.play(600, 0.5)
		var counts []uint64
		for len(counts) < 50 && !slices.Contains(counts, 0) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			game.play(s.TargetPeriodSteps, 0.5)
			runtime.ReadMemStats(&after)
			counts = append(counts, after.Mallocs-before.Mallocs)
		}
		if !slices.Contains(counts, 0) {
			t.Errorf("on %d threads, every period of %d steps allocates: %d", threads, s.TargetPeriodSteps, counts)
		}
	}
}

func TestLearningSeesClippedRewardsAndLostLives(t *testing.T) {
	s := small()
	s.Head = "linear"
	a := newSession(t, &testkit.Catch{}, s, 1)
	for _, c := range []struct {
		step     env.Step
		reward   float32
		terminal bool
	}{
		{env.Step{Reward: 7, LifeLost: true}, 1, true},
		{env.Step{Reward: -300, GameOver: true}, -1, true},
		{env.Step{Truncated: true}, 0, false},
	} {
		a.Begin(new(env.Observation))
		testkit.Check(t, a.Observe(c.step, new(env.Observation)))
		reward, _, last := a.buffer[0].Return(a.actors[0].counters.Steps-1, 1, 1)
		if terminal := a.buffer[0].Terminal(last); reward != c.reward || terminal != c.terminal {
			t.Errorf("%+v was stored with reward %g and terminal %v", c.step, reward, terminal)
		}
	}
}

func TestMisuseIsRefused(t *testing.T) {
	_, err := New("game", 4, Settings{}, 1)
	testkit.Refused(t, err, "backend")
	_, err = New("game", 0, small(), 1)
	testkit.Refused(t, err, "actions")
	a, observation := newSession(t, &testkit.Catch{}, small(), 1), new(env.Observation)
	testkit.Refused(t, a.Observe(env.Step{}, observation), "call Begin")
	a.Begin(observation)
	testkit.Refused(t, a.Observe(env.Step{Action: 3}, observation), "actions 0 to 2")
	testkit.Refused(t, a.Observe(env.Step{Reward: -1}, observation), "linear head")
}

func TestAStateWithoutReplayLearnsOnAfterANewWarmUp(t *testing.T) {
	first, second := newSession(t, &testkit.Catch{}, small(), 1), newSession(t, &testkit.Catch{}, small(), 1)
	first.play(50, 1)
	var state bytes.Buffer
	testkit.Check(t, first.WriteState(&state, false))
	testkit.Check(t, second.ReadState(&state))
	for _, same := range []bool{true, false} {
		if second.play(20, 1); slices.Equal(first.Weights(), second.Weights()) != same {
			t.Errorf("after %d steps, equal weights should be %v", second.actors[0].counters.Steps, same)
		}
	}
}

// The weights and the replay stay as they were saved, and the header is the input.
func FuzzStateHeader(f *testing.F) {
	s := small()
	s.HeadWidth, s.BufferSize, s.BatchSize = 1, 6, 2
	saved := newSession(f, &testkit.Catch{}, s, 1)
	saved.play(30, 1)
	var state bytes.Buffer
	testkit.Check(f, saved.WriteState(&state, true))
	header, rest := testkit.Unframe(state.Bytes(), 4)
	f.Add(header)
	f.Fuzz(func(t *testing.T, header []byte) {
		if a := newSession(t, &testkit.Catch{}, s, 1); a.ReadState(bytes.NewReader(testkit.Frame(header, 4, rest))) == nil {
			a.play(9, 0.5)
		}
	})
}
