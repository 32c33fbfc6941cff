package train

import (
	"fmt"
	"math"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/run/rundir"
)

// env is the one that has the emulator now.
func (r *run) env() *env.Env {
	if r.Retries.Active {
		return r.retryEnv
	}
	return r.gameEnv
}

// advance makes one serve or one step.
func (r *run) advance() error {
	if r.playEnded() {
		if err := r.beginPlay(); err != nil {
			return err
		}
	}
	e := r.env()
	move := r.step
	if e.ServeDue() {
		move = r.serve
	}
	step, err := move()
	if err != nil {
		return err
	}
	gameEnded := step.Done() && !r.Retries.Active
	if gameEnded {
		r.logs.Game(rundir.Game{
			Game: r.Games + 1, Episode: r.Episodes + 1, Steps: r.Steps, Score: e.Score(), Frames: e.Frames(), Truncated: step.Truncated,
		})
		r.addGame(e.Score())
	}
	if length := r.config.EpisodeSteps; length == 0 && gameEnded || length > 0 && r.Steps == (r.Episodes+1)*length {
		return r.endEpisode()
	}
	return nil
}

func (r *run) playEnded() bool {
	retryLost := r.Retries.Active && r.retryEnv.ServeDue()
	return !r.env().Playing() || retryLost
}

// beginPlay starts a game or a retry.
func (r *run) beginPlay() error {
	r.Retries.Active = r.retryDue()
	if r.Retries.Active {
		return r.beginRetry()
	}
	r.seeds.Restart(uint64(r.config.Seed), "train", r.Games)
	return r.gameEnv.Reset(r.seeds.Uint64())
}

func (r *run) serve() (env.Step, error) {
	step, err := r.env().Serve()
	r.agent.Begin(r.env().Observation())
	r.Retries.Marks = nil
	return step, err
}

func (r *run) step() (env.Step, error) {
	e := r.env()
	step, err := e.Step(r.agent.Act(e.Observation(), r.config.Epsilon(r.Episodes)))
	if err != nil {
		return step, err
	}
	if err := r.agent.Observe(step, e.Observation()); err != nil {
		return step, err
	}
	r.Steps++
	r.Learning.Add(r.agent.Learn())
	if sum := r.Learning.Loss + r.Learning.Q; math.IsNaN(sum) || math.IsInf(sum, 0) {
		r.meter.Printf("warning: the loss is not finite at step %d", r.Steps)
		return step, fmt.Errorf("training diverged: start again with a learning_rate below %g", r.config.LearningRate)
	}
	return step, r.noteForRetries(step)
}
