// Package agent is a Double DQN agent: it acts, observes, learns, and saves and loads what it learnt.
//
// For each life call Begin, then Act, Observe and Learn for each step. With equal settings and
// equal experience, two agents have equal weights to the bit, on any number of threads.
//
// With several Emulators, each has an Actor. Together has them play side by side until the next Learn.
package agent

import (
	"math"

	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/pool"
	"github.com/breakout/breakout/internal/sys/random"
)

// Agent learns one game. Its methods belong to one goroutine, and none may be called after Close.
type Agent struct {
	settings Settings
	game     string
	shape    nn.Shape
	head     nn.Head
	pool     *pool.Pool
	backend  nn.Backend
	actors   []*Actor
	buffer   replay.Buffer // the actors' stores
	sampler  replay.Sampler

	whitening *nn.Whitening // or nil
	fromModel bool

	shards        []*shard
	sampleWeights []float32 // the sampler's, for each step of the batch
	// computeGradient and computeShard, bound once because binding allocates.
	gradientJob func()
	shardTask   func(int)

	counters          counters
	learningRateShare float64
	decayShare        float64
	flat              []float32 // room for one copy of the weights
}

// counters is the learner's state apart from weights and replay.
type counters struct {
	Updates  int
	Averaged int   // the syncs of the target network that are in the average
	Periods  int   // the update periods that Learn has dealt with
	Drawn    []int // the batch of the next update, if it has been drawn
	Sample   random.Stream
}

// New returns an untrained agent for a game with the given number of actions. It uses up to
// threads threads, the caller's among them.
func New(game string, actions int, settings Settings, threads int) (_ *Agent, err error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	a := &Agent{settings: settings, game: game, shape: settings.shape(actions), learningRateShare: 1, decayShare: 1, pool: pool.New(min(threads, settings.UsefulThreads()))}
	if a.backend, err = backends.New(settings.Backend, a.shape, a.pool); err != nil {
		a.pool.Close()
		return nil, err
	}
	a.head = a.shape.NewHead()
	seed := uint64(settings.Seed)
	for i := range settings.Emulators {
		store := replay.NewStore(settings.storeSize(), settings.lagSteps())
		a.buffer = append(a.buffer, store)
		a.actors = append(a.actors, &Actor{
			counters: actorCounters{Explore: random.New(seed, "explore", i)}, agent: a, policy: newPolicy(a.backend, a.shape), store: store,
		})
	}
	a.sampler = settings.Sampling.Kind().New(a.buffer, replay.Chains{Length: settings.ChainLength, ReturnSteps: settings.ReturnSteps})
	for i := range settings.shards() {
		a.shards = append(a.shards, a.newShard(i))
	}
	a.sampleWeights = make([]float32, settings.BatchSize)
	a.gradientJob, a.shardTask = a.computeGradient, a.computeShard

	a.counters = counters{Sample: random.New(seed, "sample", 0)}
	a.flat = a.shape.InitialWeights(random.New(seed, "weights", 0).Rand)
	a.shape.StressMotion(a.flat, float32(settings.MotionGain))
	if gain := settings.actionGain(); gain > 0 {
		a.shape.StressActions(a.flat, gain)
	}
	a.startFrom(a.flat)
	return a, nil
}

// NewFromModel is New for an agent whose online and target networks start as a model's. The
// settings must name the model's Head.
func NewFromModel(model *Model, settings Settings, threads int) (*Agent, error) {
	if shape := settings.shape(model.Actions()); shape != model.file.Shape {
		return nil, errkind.Errorf(ErrSettings, "the model's network is %+v, and the settings ask for %+v", model.file.Shape, shape)
	}
	a, err := New(model.Game(), model.Actions(), settings, threads)
	if err != nil {
		return nil, err
	}
	a.startFrom(model.file.Weights)
	a.fromModel = true
	return a, nil
}

func (a *Agent) startFrom(weights []float32) {
	a.backend.Import(nn.Online, weights)
	a.backend.SyncTarget(nn.Sync{})
	if a.settings.AverageCopies > 0 {
		a.backend.Import(nn.Average, weights)
	}
}

// steps counts those of all the actors, and those of the one that has made fewest.
func (a *Agent) steps() (all, fewest int) {
	fewest = math.MaxInt
	for _, actor := range a.actors {
		all, fewest = all+actor.counters.Steps, min(fewest, actor.counters.Steps)
	}
	return all, fewest
}

// Close frees the agent's threads and its replay buffer.
func (a *Agent) Close() {
	a.pool.Close()
	a.actors, a.buffer, a.shards, a.sampler = nil, nil, nil, nil
}

// ReplayBytes is the memory that the replay buffer takes now. It depends on what the frames show.
func (a *Agent) ReplayBytes() int { return a.buffer.Bytes() }

// ScaleLearningRate sets the learning rate to a share of the settings' LearningRate. A saved state omits it.
func (a *Agent) ScaleLearningRate(share float64) { a.learningRateShare = share }

// ScaleDecay sets the weight decay to a share of the settings' WeightDecay. A saved state omits it.
func (a *Agent) ScaleDecay(share float64) { a.decayShare = share }

// Stats are sums over some updates. Divide them by Updates for the means.
type Stats struct {
	Updates int
	Loss    float64
	Q       float64 // the mean value of the actions taken
	Live    float64 // the share of features that are not zero somewhere in a shard of the batch
}

// Add adds other's sums to s.
func (s *Stats) Add(other Stats) {
	s.Updates += other.Updates
	s.Loss += other.Loss
	s.Q += other.Q
	s.Live += other.Live
}

// Weights returns the online network's weights in the order of the model file. They are valid
// until the agent's next call.
func (a *Agent) Weights() []float32 {
	a.backend.Export(nn.Online, a.flat)
	return a.flat
}

// Model returns a copy of the online network, or of its average once there is one.
func (a *Agent) Model() *Model {
	part := nn.Average
	if a.counters.Averaged == 0 {
		part = nn.Online
	}
	weights := make([]float32, a.shape.Size())
	a.backend.Export(part, weights)
	return &Model{file: modelfile.Model{Game: a.game, Shape: a.shape, Weights: weights, Targets: a.settings.recordedTargets()}}
}
