package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/progress"
)

// deadShare is the share of live features under which a network is unlikely to recover.
const deadShare = 0.02

// run is a run in memory.
type run struct {
	state
	config     config.Config
	options    Options
	dir        *rundir.Dir
	logs       *rundir.Logs
	agent      *agent.Agent
	players    []*player
	actions    int
	evaluation *evaluation // nil unless one is under way

	// The round under way.
	roundEnd  int
	roundTask func(int) // playShare, bound once because binding allocates
	ended     []endedGame

	replayRoom int // bytes

	meter      *progress.Meter
	began      mark // when this process took the run up
	clock      time.Time
	nextSave   time.Time
	warnedDead bool
}

// loop trains until a rule stops the run, it pauses, or ctx ends. Then it saves.
func (r *run) loop(ctx context.Context) error {
	for ctx.Err() == nil && (r.trainsOn() || r.evaluation != nil) {
		if err := r.round(); err != nil {
			return err
		}
		if err := r.checkMemory(); err != nil {
			return errors.Join(err, r.save())
		}
		if r.meter.Due() {
			r.show()
		}
		if time.Now().After(r.nextSave) {
			if err := r.save(); err != nil {
				return err
			}
		}
	}
	r.meter.Clear()
	return r.save()
}

func (r *run) trainsOn() bool { return r.StopReason == "" && r.Steps < r.options.StopAfterSteps }

// round has the players and any evaluation play side by side, as far as the weights and ε stay as they
// are. Where it ends makes no difference to the run.
func (r *run) round() error {
	const mostTurns = 256 // so that a signal is soon heard
	c := &r.config
	nextMultiple := func(period int) int { return (r.Steps/period + 1) * period }
	r.roundEnd = min(nextMultiple(c.UpdatePeriodSteps), r.Steps+mostTurns*c.Emulators, r.options.StopAfterSteps)
	if c.EpisodeSteps > 0 {
		r.roundEnd = min(r.roundEnd, nextMultiple(c.EpisodeSteps))
	}
	if !r.trainsOn() {
		r.roundEnd = r.Steps
	}
	if r.evaluation == nil {
		r.agent.Together(len(r.players), r.roundTask)
	} else {
		r.agent.Together(len(r.players)+len(r.evaluation.testers), r.roundTask)
		if err := r.settleEvaluation(); err != nil {
			return err
		}
	}
	if !r.trainsOn() {
		return nil
	}

	episodeEnded, err := r.collect()
	if err != nil {
		return err
	}
	r.Learning.Add(r.agent.Learn())
	if sum := r.Learning.Loss + r.Learning.Q; math.IsNaN(sum) || math.IsInf(sum, 0) {
		r.meter.Printf("warning: the loss is not finite at step %d", r.Steps)
		return fmt.Errorf("training diverged: start again with a learning_rate below %g", c.LearningRate)
	}
	if episodeEnded {
		return r.endEpisode()
	}
	return nil
}

func (r *run) playShare(task int) {
	if task < len(r.players) {
		r.players[task].playUntil(r.roundEnd, r.config.EpsilonOf(task, r.Episodes))
	} else {
		r.evaluation.play(task - len(r.players))
	}
}

// collect counts the players' steps, and logs their games in the order of the steps.
func (r *run) collect() (episodeEnded bool, err error) {
	r.Steps, r.ended = 0, r.ended[:0]
	for _, p := range r.players {
		if p.err != nil {
			return false, p.err
		}
		r.Steps += p.Steps
		r.ended, p.ended = append(r.ended, p.ended...), p.ended[:0]
	}
	slices.SortStableFunc(r.ended, func(a, b endedGame) int { return a.turn - b.turn })
	for _, ended := range r.ended {
		game := ended.Game
		game.Game, game.Episode = r.Games+1, r.Episodes+1
		r.logs.Game(game)
		r.addGame(game.Score)
	}
	if length := r.config.EpisodeSteps; length > 0 {
		return r.Steps == (r.Episodes+1)*length, nil
	}
	return len(r.ended) > 0, nil
}

// checkMemory stops a run whose frames take more than was budgeted, before the system kills it.
func (r *run) checkMemory() error {
	const headroom = 1.5 // for garbage, for tables that grow, and for saving
	used := r.agent.ReplayBytes()
	if used <= r.config.BufferSize*replay.StepBytes || headroom*float64(used) <= float64(r.replayRoom) {
		return nil
	}
	stored := max(1, min(r.Steps, r.config.BufferSize))
	full := headroom * float64(used) / float64(stored) * float64(r.config.BufferSize)
	return fmt.Errorf("%s takes %d bytes a step in replay, more than the %d that were budgeted, and memory is running out. The run is saved: "+
		"go on with `%s` where there is about %.1f GB more, or start again with a lower buffer_size",
		r.config.Game, used/stored, replay.StepBytes, rundir.ResumeCommand(r.dir.Path), max((full-float64(r.replayRoom))/1e9, 0.1))
}

func (r *run) endEpisode() error {
	r.tick()
	updates := float64(r.Learning.Updates)
	row := rundir.Episode{
		Episode: r.Episodes + 1, Steps: r.Steps, Epsilon: r.config.Epsilon(r.Episodes), Games: r.Current.Games, Score: r.Current.mean(),
		Loss: r.Learning.Loss / updates, MeanQ: r.Learning.Q / updates, Live: r.Learning.Live / updates,
		Seconds: r.Seconds, StepsPerSecond: r.speedSince(r.EpisodeStart),
	}
	row.WindowScore = r.closeEpisode(r.config)
	r.followSchedules()
	if row.Live < deadShare && !r.warnedDead {
		r.warnedDead = true
		r.meter.Printf("warning: the features have died: %.1f%% are live in episode %d; try a lower learning_rate or another seed", 100*row.Live, row.Episode)
	}
	if r.options.OnEpisode != nil {
		r.options.OnEpisode(r.shareDone(r.config))
	}
	r.logs.Episode(row)
	if err := r.logNetwork(); err != nil {
		return err
	}
	if period := r.config.SnapshotPeriodEpisodes; period > 0 && r.Episodes%period == 0 {
		if err := r.dir.WriteSnapshot(r.Steps, r.agent.Model().Encode); err != nil {
			return err
		}
	}
	return errors.Join(r.evaluateIfDue(), r.logs.Flush())
}

// tick brings Seconds up to date.
func (r *run) tick() {
	now := time.Now()
	r.Seconds += now.Sub(r.clock).Seconds()
	r.clock = now
}

func (r *run) show() {
	r.tick()
	score := "–"
	if mean := r.recentScore(); !math.IsNaN(mean) {
		score = fmt.Sprintf("%.1f", mean)
	}
	r.meter.Show(r.shareDone(r.config), fmt.Sprintf("ep %d/%d  score %s  ε %.3f  %.0f steps/s",
		min(r.Episodes+1, r.config.Episodes), r.config.Episodes, score, r.config.Epsilon(r.Episodes), r.speedSince(r.began)))
}

// followSchedules gives the agent the learning rate and the weight decay of the episode under way.
func (r *run) followSchedules() {
	r.agent.ScaleLearningRate(r.config.LearningRateShare(r.Episodes))
	r.agent.ScaleDecay(r.config.DecayShare(r.Episodes))
}
