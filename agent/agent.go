// Package agent is a Double DQN agent: it acts, observes, learns, and saves and loads what it learnt.
//
// For each life call Begin, then Act, Observe and Learn for each step. With equal settings and
// equal experience, two agents have equal weights to the bit, on any number of threads.
package agent

import (
	"math"
	"slices"
	"sync"

	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/pool"
	"github.com/breakout/breakout/internal/sys/random"
)

// maxThreads is the most that an update can keep busy.
const maxThreads = 4

// Agent learns one game. Its methods belong to one goroutine, and none may be called after Close.
type Agent struct {
	settings Settings
	game     string
	shape    nn.Shape
	head     nn.Head
	pool     *pool.Pool
	backend  nn.Backend
	policy   *Policy
	store    *replay.Store
	sampler  replay.Sampler
	// storeLock is held to change the store, and by the background job to read it. A drawn step reads
	// the same whenever that is.
	storeLock sync.Mutex

	batch       *batch
	gradientJob func() // computeGradient, bound once because binding allocates
	stats       Stats  // of the batch

	counters          counters
	learningRateShare float64
	decayShare        float64
	average           []float32 // of the weights; nil unless the settings ask for it
	flat              []float32 // room for one copy of the weights
}

// counters is the agent's state apart from weights and replay.
type counters struct {
	Steps, Updates  int
	Averaged        int   // the syncs of the target network that are in the average
	Periods         int   // the update periods that Learn has dealt with
	Drawn           []int // the batch of the next update, if it has been drawn
	Explore, Sample random.Stream
}

// New returns an untrained agent for a game with the given number of actions. It uses up to
// threads threads, the caller's among them.
func New(game string, actions int, settings Settings, threads int) (_ *Agent, err error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	a := &Agent{settings: settings, game: game, shape: settings.shape(actions), learningRateShare: 1, decayShare: 1, pool: pool.New(min(threads, maxThreads))}
	if a.backend, err = backends.New(settings.Backend, a.shape, a.pool); err != nil {
		a.pool.Close()
		return nil, err
	}
	a.store = replay.NewStore(settings.BufferSize, settings.lagSteps())
	a.head = a.shape.NewHead()
	a.policy = newPolicy(a.backend, a.shape)
	a.sampler = settings.Sampling.Kind().New(settings.BufferSize, replay.Chains{Length: settings.ChainLength, ReturnSteps: settings.ReturnSteps})
	a.batch = newBatch(settings, a.head.Outputs())
	a.gradientJob = a.computeGradient

	seed := uint64(settings.Seed)
	a.counters = counters{Explore: random.New(seed, "explore", 0), Sample: random.New(seed, "sample", 0)}
	a.flat = a.shape.InitialWeights(random.New(seed, "weights", 0).Rand)
	a.shape.StressMotion(a.flat, float32(settings.MotionGain))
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
	return a, nil
}

func (a *Agent) startFrom(weights []float32) {
	a.backend.Import(nn.Online, weights)
	a.backend.SyncTarget()
	if a.settings.AverageCopies > 0 {
		a.average = slices.Clone(weights)
	}
}

// Close frees the agent's threads and its replay buffer.
func (a *Agent) Close() {
	a.pool.Close()
	a.store = nil
}

// ReplayBytes is the memory that the replay buffer takes now. It depends on what the frames show.
func (a *Agent) ReplayBytes() int { return a.store.Bytes() }

// ScaleLearningRate sets the learning rate to a share of the settings' LearningRate. A saved state omits it.
func (a *Agent) ScaleLearningRate(share float64) { a.learningRateShare = share }

// ScaleDecay sets the weight decay to a share of the settings' WeightDecay. A saved state omits it.
func (a *Agent) ScaleDecay(share float64) { a.decayShare = share }

// Stats are sums over some updates. Divide them by Updates for the means.
type Stats struct {
	Updates int
	Loss    float64
	Q       float64 // the mean value of the actions taken
	Live    float64 // the share of features that are not zero somewhere in the batch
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

// decayWeights shrinks the weights for many updates at once, which spares each a pass over them.
func (a *Agent) decayWeights(updates int) {
	decay := a.settings.WeightDecay * a.decayShare
	if decay == 0 {
		return
	}
	const negligible = 1e-15 // a weight with no gradient would go on to denormals, which are slow
	kept := float32(math.Exp(-decay * a.settings.LearningRate * a.learningRateShare * float64(updates)))
	weights := a.Weights()
	for i, w := range weights {
		weights[i] = kept * w
		if w*w < negligible*negligible {
			weights[i] = 0
		}
	}
	a.backend.Import(nn.Online, weights)
}

// blendAverage starts after the first update, and keeps a plain mean at first, so that the initial
// weights leave no trace.
func (a *Agent) blendAverage() {
	if a.average == nil || a.counters.Updates == 0 {
		return
	}
	a.counters.Averaged++
	share := 1 / float32(min(a.counters.Averaged, a.settings.AverageCopies))
	for i, w := range a.Weights() {
		a.average[i] += share * (w - a.average[i])
	}
}

// Model returns a copy of the online network, or of its average once there is one.
func (a *Agent) Model() *Model {
	weights := a.average
	if a.counters.Averaged == 0 {
		weights = a.Weights()
	}
	return &Model{file: modelfile.Model{Game: a.game, Shape: a.shape, Weights: slices.Clone(weights)}}
}
