package fast_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
	"github.com/breakout/breakout/internal/nn/graph"
	"github.com/breakout/breakout/internal/sys/pool"
	"github.com/breakout/breakout/internal/testkit"
)

// Tolerances, each on a whole tensor and relative to its norm.
const (
	valueTolerance    = 1e-5
	gradientTolerance = 1e-4
	stepsTolerance    = 2e-3
)

// The odd widths leave padding in the fast layout.
var shapes = []nn.Shape{
	{Head: nn.PaperHead, Actions: 4, Layers: 1, Width: 128},
	{Head: nn.PaperHead, Actions: 3, Layers: 3, Width: 72},
	{Head: nn.LinearHead, Actions: 4, Layers: 1, Width: 128},
	{Head: nn.LinearHead, Actions: 6, Layers: 2, Width: 50},
	{Head: nn.DuellingHead, Actions: 4, Layers: 1, Width: 70},
	{Head: nn.CategoricalHead, Actions: 4, Layers: 1, Width: 20}, // its outputs take four chunks
}

// TestMain runs every test on the assembly, and again on its Go twins.
func TestMain(m *testing.M) {
	code := m.Run()
	if code == 0 && kernel.Path() != kernel.Portable && flag.Lookup("test.bench").Value.String() == "" {
		kernel.UsePortable()
		code = m.Run()
	}
	os.Exit(code)
}

// A backend has one shard, for the whole batch.
type backend struct {
	nn.Backend
	nn.Shard
}

func whole(b nn.Backend) backend { return backend{b, b.NewShard()} }

var answers = map[string]any{}

// askReference remembers what Gorgonia said, since that takes most of the time.
func askReference[T any](p problem, question any, ask func(backend) T) T {
	key := fmt.Sprint(p.name, p.shape, question)
	if _, known := answers[key]; !known {
		answers[key] = ask(p.load(whole(graph.New(p.shape, pool.New(1)))))
	}
	return answers[key].(T)
}

func (p problem) referenceGradient() []float32 { return askReference(p, "gradient", p.gradient) }

func (p problem) referenceMovement(step nn.Step) []float32 {
	return askReference(p, step, func(b backend) []float32 { return p.movement(b, step) })
}

type problem struct {
	name           string // of its states
	shape          nn.Shape
	online, target []float32
	states         []testkit.Stack
	actions        []int
	goals          []float32
}

const batchSize = 6

func newProblem(name string, shape nn.Shape, states []testkit.Stack) problem {
	rng := rand.New(rand.NewPCG(1, 2))
	p := problem{name: name, shape: shape, online: shape.InitialWeights(rng), target: shape.InitialWeights(rng), states: states}
	for _, t := range shape.Tensors() {
		if len(t.Dims) == 1 {
			for i := range t.Size() {
				t.Of(p.online)[i] = float32(rng.NormFloat64() / 20)
			}
		}
	}
	for i := range batchSize {
		p.actions, p.goals = append(p.actions, i%(shape.Actions-1)), append(p.goals, rng.Float32())
	}
	return p
}

var inputs map[string][]testkit.Stack

func forEachProblem(t *testing.T, test func(*testing.T, problem)) {
	if inputs == nil {
		inputs = map[string][]testkit.Stack{"game": testkit.GameStates(t, 2*batchSize), "noise": testkit.NoiseStates(2 * batchSize)}
	}
	mixed := slices.Clone(inputs["game"])
	for i := 1; i < len(mixed); i += 3 {
		mixed[i][i%nn.History] = inputs["noise"][i][0]
	}
	t.Run("mixed", func(t *testing.T) { test(t, newProblem("mixed", shapes[0], mixed)) })
	for _, shape := range shapes {
		for name, states := range inputs {
			t.Run(fmt.Sprintf("%s-L%d-%s", shape.Head, shape.Layers, name), func(t *testing.T) { test(t, newProblem(name, shape, states)) })
		}
	}
}

func (p problem) load(b backend) backend {
	b.Import(nn.Online, p.online)
	b.Import(nn.Target, p.target)
	return b
}

func (p problem) fast(t *testing.T, threads int) backend {
	workers := pool.New(threads)
	t.Cleanup(workers.Close)
	return p.load(whole(fast.New(p.shape, workers)))
}

// forward returns the batch with only the outputs that every backend must set.
func (p problem) forward(b backend, others []testkit.Stack) *nn.Batch {
	size := p.shape.Outputs()
	var cells cell.Set
	cells.Reset()
	pictures := map[*env.Frame]*cell.Picture{}
	cut := func(stacks []testkit.Stack) []nn.State {
		states := make([]nn.State, len(stacks))
		for i, stack := range stacks {
			for f, frame := range stack {
				pictures[frame] = cmp.Or(pictures[frame], new(cell.Picture))
				cells.Cut(pictures[frame], frame, &cell.Everywhere)
				states[i][f] = pictures[frame]
			}
		}
		return states
	}
	batch := &nn.Batch{
		States: cut(p.states[:len(p.actions)]), Actions: p.actions, Next: cut(others), TargetStates: cut(others), Outputs: make([]float32, len(p.actions)*size),
		NextOutputs: make([]float32, len(others)*size), TargetOutputs: make([]float32, len(others)*size),
	}
	batch.Cells = cells.Cells()
	b.Forward(batch)
	for i := range batch.Outputs {
		if !p.shape.HasOutputLayer() && i%size != p.actions[i/size] {
			batch.Outputs[i] = 0
		}
	}
	return batch
}

// loss is the sum of the head's losses for the goals, and its gradient by the outputs.
func (p problem) loss(batch *nn.Batch) (sum float64, dOutputs []float32) {
	head, size := p.shape.NewHead(), p.shape.Outputs()
	dOutputs = make([]float32, len(batch.Outputs))
	for i, goal := range p.goals {
		sum += head.Loss(batch.Outputs[i*size:][:size], nn.TDTarget{Action: p.actions[i], Reward: goal, BatchSize: 1}, dOutputs[i*size:][:size])
	}
	return sum, dOutputs
}

func (p problem) descend(b backend, step nn.Step, others []testkit.Stack) {
	_, dOutputs := p.loss(p.forward(b, others))
	b.Backward(dOutputs)
	b.Apply(step)
}

// gradient uses the fact that heavy ball's first moment, after one step, is the gradient.
func (p problem) gradient(b backend) []float32 {
	p.descend(b, nn.Step{HeavyBall: true, Count: 1}, nil)
	return p.export(b, nn.FirstMoment)
}

func (p problem) export(b backend, part nn.Part) []float32 {
	flat := make([]float32, p.shape.Size())
	b.Export(part, flat)
	return flat
}

func (p problem) movement(b backend, step nn.Step) []float32 {
	for step.Count = 1; step.Count <= 10; step.Count++ {
		p.descend(b, step, nil)
	}
	moved := p.export(b, nn.Online)
	for i := range moved {
		moved[i] -= p.online[i]
	}
	return moved
}

func near(name string, got, want []float32, tolerance float64) error {
	var gap, norm float64
	for i := range want {
		gap, norm = gap+math.Pow(float64(got[i]-want[i]), 2), norm+math.Pow(float64(want[i]), 2)
	}
	if relative := math.Sqrt(gap / norm); !(relative <= tolerance) {
		return fmt.Errorf("%s is off by %.2g of its norm, over the tolerance of %g", name, relative, tolerance)
	}
	return nil
}

func (p problem) nearByTensor(got, want []float32, tolerance float64) error {
	for _, t := range p.shape.Tensors() {
		if err := near(t.Name, t.Of(got), t.Of(want), tolerance); err != nil {
			return err
		}
	}
	return nil
}

func (p problem) compareValues(b backend) error {
	values := func(b backend) *nn.Batch { return p.forward(b, p.states[batchSize:]) }
	got, want := values(b), askReference(p, "values", values)
	if math.Abs(got.Live-want.Live) > 1e-3 {
		return fmt.Errorf("the live share is %v, want %v", got.Live, want.Live)
	}
	return errors.Join(near("Q", got.Outputs, want.Outputs, valueTolerance),
		near("next Q", got.NextOutputs, want.NextOutputs, valueTolerance), near("target Q", got.TargetOutputs, want.TargetOutputs, valueTolerance))
}

var (
	adam      = nn.Step{LearningRate: 2.5e-5, AdamEpsilon: 1e-4}
	heavyBall = nn.Step{HeavyBall: true, LearningRate: 1e-4, Momentum: 0.9}
)

func TestValuesAndGradientsMatchGorgonia(t *testing.T) {
	forEachProblem(t, func(t *testing.T, p problem) {
		testkit.Check(t, p.compareValues(p.fast(t, 2)))
		testkit.Check(t, p.nearByTensor(p.gradient(p.fast(t, 2)), p.referenceGradient(), gradientTolerance))
	})
}

func adamWithGains() nn.Step {
	step := adam
	step.EncoderGain, step.MotionGain = 2, 3
	return step
}

// heavyBallWithMaps has a whitening in which every pixel counts differently, so that a wrong order shows.
var heavyBallWithMaps = func() nn.Step {
	step := heavyBall
	step.Whitening, step.ActionGain, step.MotionGain = new(nn.Whitening), 0.4, 2
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range nn.PatchSize {
		for j := range i + 1 {
			step.Whitening[i][j] = float32(rng.NormFloat64() / 16)
			step.Whitening[j][i] = step.Whitening[i][j]
		}
	}
	return step
}()

func TestTenStepsMatchGorgonia(t *testing.T) {
	forEachProblem(t, func(t *testing.T, p problem) {
		if kernel.Path() == kernel.Portable && p.shape.Layers > 1 {
			t.Skip("the twins are slow, and the other tests cover their later layers")
		}
		steps := []nn.Step{adam}
		if p.shape == shapes[0] {
			steps = append(steps, heavyBall, heavyBallWithMaps)
		}
		if p.shape.Head == nn.DuellingHead {
			steps = append(steps, adamWithGains())
		}
		for _, step := range steps {
			testkit.Check(t, p.nearByTensor(p.movement(p.fast(t, 2), step), p.referenceMovement(step), stepsTolerance))
		}
	})
}

// compareWithFiniteDifferences nudges each tensor along its claimed gradient, where the loss must rise by the
// gradient's norm, and along that gradient with half its entries dropped.
func (p problem) compareWithFiniteDifferences(b backend, gradient []float32) error {
	loss := func(weights []float32) (sum float64) {
		b.Import(nn.Online, weights)
		sum, _ = p.loss(p.forward(b, nil))
		return sum
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for _, t := range p.shape.Tensors() {
		for _, keep := range []float64{1, 0.5} {
			direction, norm := slices.Clone(t.Of(gradient)), 0.0
			for i := range direction {
				if i > 0 && rng.Float64() >= keep {
					direction[i] = 0
				}
				norm = math.Hypot(norm, float64(direction[i]))
			}
			const nudge = 1e-3
			up, down := slices.Clone(p.online), slices.Clone(p.online)
			for i, d := range direction {
				t.Of(up)[i] += float32(nudge/norm) * d
				t.Of(down)[i] -= float32(nudge/norm) * d
			}
			if slope := (loss(up) - loss(down)) / (2 * nudge); !(math.Abs(slope/norm-1) < 0.03) {
				return fmt.Errorf("%s: finite differences give the slope %g, and the gradient gives %g", t.Name, slope, norm)
			}
		}
	}
	return nil
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	forEachProblem(t, func(t *testing.T, p problem) {
		b := p.fast(t, 1)
		testkit.Check(t, p.compareWithFiniteDifferences(b, p.gradient(b)))
	})
}

func TestPlantedErrorsAreCaught(t *testing.T) {
	p := newProblem("game", shapes[0], testkit.GameStates(t, 2*batchSize))
	caught := func(what string, err error) {
		if err == nil {
			t.Errorf("%s went unnoticed", what)
		}
	}
	conv2 := p.shape.Tensors()[2]

	wrong := p
	wrong.online = slices.Clone(p.online)
	for i := range 16 {
		conv2.Of(wrong.online)[i*37] = 0
	}
	caught("losing 16 weights", p.compareValues(wrong.fast(t, 1)))

	want, got := p.referenceGradient(), p.gradient(p.fast(t, 1))
	scaled := slices.Clone(got)
	for i := 0; i < conv2.Size(); i += 16 {
		conv2.Of(scaled)[i] *= 1.01
	}
	caught("1% too much gradient at one tap", p.nearByTensor(scaled, want, gradientTolerance))
	for i := range conv2.Size() {
		conv2.Of(got)[i] *= 1.1
	}
	caught("10% too much gradient in one layer", p.compareWithFiniteDifferences(p.fast(t, 1), got))

	hasty := adam
	hasty.LearningRate *= 1.01
	caught("1% too much step", p.nearByTensor(p.movement(p.fast(t, 1), hasty), p.referenceMovement(adam), stepsTolerance))
}

func TestValuesDoNotDependOnTheBatch(t *testing.T) {
	forEachProblem(t, func(t *testing.T, p problem) {
		b := p.fast(t, 2)
		b.SyncTarget(nn.Sync{})
		others := slices.Clone(p.states)
		rand.New(rand.NewPCG(5, 6)).Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		batch, actor, alone := p.forward(b, others), b.NewActor(), make([]float32, p.shape.Outputs())
		for i, state := range others {
			actor.Outputs(state.Observation(), alone)
			if at := i * len(alone); !slices.Equal(alone, batch.NextOutputs[at:][:len(alone)]) || !slices.Equal(alone, batch.TargetOutputs[at:][:len(alone)]) {
				t.Fatalf("state %d alone has the values %v, and others in a batch", i, alone)
			}
		}
		head := p.shape.NewHead()
		for i, action := range p.actions {
			if actor.Outputs(p.states[i].Observation(), alone); head.Value(alone, action) != head.Value(batch.Outputs[i*len(alone):], action) {
				t.Fatalf("learnt state %d has %v alone, and another value in its batch", i, head.Value(alone, action))
			}
		}
	})
}

func TestAnActorForgetsWhatOtherWeightsGave(t *testing.T) {
	forEachProblem(t, func(t *testing.T, p problem) {
		b, step := p.fast(t, 1), adam
		used, got, want := b.NewActor(), make([]float32, p.shape.Outputs()), make([]float32, p.shape.Outputs())
		step.Count = 1
		for _, change := range []func(){func() {}, func() { p.descend(b, step, nil) }, func() { p.load(b) }} {
			change()
			used.Outputs(p.states[0].Observation(), got)
			if b.NewActor().Outputs(p.states[0].Observation(), want); !slices.Equal(got, want) {
				t.Fatalf("got %v, and a new actor %v", got, want)
			}
		}
	})
}

func TestUpdatesDoNotDependOnThreadsOrOtherStates(t *testing.T) {
	forEachProblem(t, func(t *testing.T, p problem) {
		var first []float32
		for threads := 1; threads <= 4; threads++ {
			b := p.fast(t, threads)
			for i, step := range []nn.Step{adam, adam, adam, adamWithGains()} {
				step.Count = i + 1
				p.descend(b, step, p.states[batchSize+threads:])
			}
			if weights := p.export(b, nn.Online); first == nil {
				first = weights
			} else if !slices.Equal(weights, first) {
				t.Fatalf("%d threads give other weights than one", threads)
			}
		}
	})
}

func TestImportThenExportIsLossless(t *testing.T) {
	for _, shape := range append(shapes, nn.Shape{Head: nn.LinearHead, Actions: 18, Layers: 2, Width: 1}) {
		p := newProblem("none", shape, nil)
		if !slices.Equal(p.export(p.fast(t, 1), nn.Online), p.online) {
			t.Errorf("%+v: the weights changed", shape)
		}
	}
}

func TestShardsSumToTheGradientOfTheWholeBatch(t *testing.T) {
	forEachProblem(t, func(t *testing.T, p problem) {
		for _, b := range []nn.Backend{fast.New(p.shape, pool.New(1)), graph.New(p.shape, pool.New(1))} {
			p.load(backend{Backend: b})
			for _, cut := range [][2]int{{0, 1}, {1, 4}, {4, batchSize}} {
				part, shard := p, backend{b, b.NewShard()}
				part.states, part.actions, part.goals = p.states[cut[0]:], p.actions[cut[0]:cut[1]], p.goals[cut[0]:cut[1]]
				_, dOutputs := part.loss(part.forward(shard, nil))
				shard.Backward(dOutputs)
			}
			b.Apply(nn.Step{HeavyBall: true, Count: 1})
			testkit.Check(t, p.nearByTensor(p.export(backend{Backend: b}, nn.FirstMoment), p.referenceGradient(), gradientTolerance))
		}
	})
}

func TestGorgoniasValuesDoNotDependOnTheBatch(t *testing.T) {
	p := newProblem("game", shapes[5], testkit.GameStates(t, 40))
	b, alone := p.load(whole(graph.New(p.shape, pool.New(1)))), make([]float32, p.shape.Outputs())
	batch, actor := p.forward(b, p.states), b.NewActor()
	for _, i := range []int{0, 7, 31, 39} {
		if actor.Outputs(p.states[i].Observation(), alone); !slices.Equal(alone, batch.NextOutputs[i*len(alone):][:len(alone)]) {
			t.Errorf("state %d has other values alone than in a batch", i)
		}
	}
}

func BenchmarkUpdateOnGorgonia(b *testing.B) {
	p, threads := newProblem("game", shapes[0], testkit.GameStates(b, 64)), pool.New(2)
	defer threads.Close()
	p.actions, p.goals = make([]int, 32), make([]float32, 32)
	network, step := p.load(whole(graph.New(p.shape, threads))), adam
	for b.Loop() {
		step.Count++
		p.descend(network, step, p.states[32:])
	}
}
