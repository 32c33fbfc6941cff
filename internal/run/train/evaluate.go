package train

// An evaluation during training plays a copy of the model a few steps in each round, while training goes
// on. Its games differ in length, so on their own they would leave most cores waiting for the last.

import (
	"bytes"
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/scoring"
)

const (
	maxTesters       = 32
	testStepsInRound = 32 // about as long as a shard takes
)

type evaluation struct {
	evaluationState
	model     *agent.Model
	match     scoring.Match
	testers   []tester
	scores    []float64
	handedOut atomic.Int64
}

// evaluationState is in checkpoints, so its names are a format. The games start again after a pause.
type evaluationState struct {
	Episode int
	At      mark
	Model   []byte // only in a checkpoint
}

// A tester plays one of the games after another.
type tester struct {
	policy   eval.Policy
	emulator *ale.Emulator
	player   *eval.Player
	game     int
	done     bool
	err      error
}

// evalSeed is negative, as no test's and no --seed is, so that its games never give a final score.
func evalSeed(runSeed, episodes int) int { return -1 - (runSeed ^ (episodes << 32)) }

func (r *run) evaluateIfDue() error {
	period := r.config.EvalPeriodEpisodes
	if period == 0 || r.Episodes%period != 0 && r.StopReason == "" {
		return nil
	}
	for r.evaluation != nil { // the last one is still going
		r.agent.Together(len(r.evaluation.testers), r.evaluation.play)
		if err := r.settleEvaluation(); err != nil {
			return err
		}
	}
	return r.startEvaluation(evaluationState{Episode: r.Episodes, At: r.now()}, r.agent.Model())
}

func (r *run) startEvaluation(s evaluationState, model *agent.Model) error {
	games := r.config.EvalGames
	e := &evaluation{evaluationState: s, model: model, match: r.match(model, games, evalSeed(r.config.Seed, s.Episode)), scores: make([]float64, games)}
	policies, err := e.match.Policies(min(games, maxTesters))
	for _, policy := range policies {
		e.testers = append(e.testers, tester{policy: policy})
	}
	r.evaluation = e
	return err
}

func (e *evaluation) play(index int) {
	t := &e.testers[index]
	for i := 0; i < testStepsInRound && !t.done && t.err == nil; i++ {
		t.err = e.move(t)
	}
}

func (e *evaluation) move(t *tester) (err error) {
	if t.player == nil {
		if t.emulator, err = e.match.Open(); err != nil {
			return err
		}
		if t.player, err = eval.NewPlayer(t.emulator, t.policy, e.match.Protocol); err != nil {
			return err
		}
	}
	if !t.player.Env().Playing() {
		t.game = int(e.handedOut.Add(1)) - 1
		if t.done = t.game >= len(e.scores); t.done {
			return nil
		}
		return t.player.Start(t.game)
	}
	move, err := t.player.Move()
	if !nn.Finite(move.Q) {
		return eval.ErrNotFinite
	}
	e.scores[t.game] = float64(t.player.Env().Score())
	return err
}

func (e *evaluation) close() {
	for _, t := range e.testers {
		if t.emulator != nil {
			t.emulator.Close()
		}
	}
}

// settleEvaluation logs one whose games have all ended, and keeps its model if that is the best so far.
func (r *run) settleEvaluation() error {
	e := r.evaluation
	for _, t := range e.testers {
		if t.err != nil || !t.done {
			return t.err
		}
	}
	e.close()
	r.evaluation = nil
	mean, std := stat.MeanStdDev(e.scores, nil)
	if math.IsNaN(std) {
		std = 0 // of one game
	}
	if r.BestEval.Steps == 0 || mean >= r.BestEval.Score {
		if err := r.dir.Write(rundir.BestFile, e.model.Encode); err != nil {
			return err
		}
		r.BestEval.Steps, r.BestEval.Score = e.At.Steps, mean
	}
	r.Evaluated = e.Episode
	r.logs.Eval(e.Episode, e.At.Steps, mean, std, e.At.Seconds)
	r.meter.Printf("Step %d: evaluation score %.1f, best %.1f", e.At.Steps, mean, r.BestEval.Score)
	return r.logs.Flush()
}

func (e *evaluation) save() (*evaluationState, error) {
	if e == nil {
		return nil, nil
	}
	var model bytes.Buffer
	err := e.model.Encode(&model)
	return &evaluationState{e.Episode, e.At, model.Bytes()}, err
}

func (r *run) restoreEvaluation(saved evaluationState) error {
	model, err := agent.ReadModel(bytes.NewReader(saved.Model), int64(len(saved.Model)))
	if err != nil {
		return err
	}
	saved.Model = nil
	return r.startEvaluation(saved, model)
}
