package train

import (
	"context"
	"io"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/scoring"
)

func (r *run) play(ctx context.Context, model *agent.Model, games, seed int, progress io.Writer) (*eval.Result, error) {
	protocol, err := eval.Named(r.config.TestProtocol)
	if err != nil {
		return nil, err
	}
	protocol.Games, protocol.Seed = games, seed
	return scoring.Match{
		Options: eval.Options{Game: r.config.Game, ROM: r.options.ROM, Protocol: protocol},
		Model:   model, Backend: r.config.Backend, Threads: r.options.Threads, Progress: progress,
	}.Run(ctx)
}

func (r *run) evalDue() bool {
	period := r.config.EvalPeriodEpisodes
	return period > 0 && r.Evaluated < r.Episodes && (r.Episodes%period == 0 || r.StopReason != "")
}

// evalSeed is negative, as no test's and no --seed is, so that its games never give a final score.
func evalSeed(runSeed, episodes int) int { return -1 - (runSeed ^ (episodes << 32)) }

// evaluate scores the model as it stands, and keeps it if it is the best so far.
func (r *run) evaluate(ctx context.Context) error {
	model := r.agent.Model()
	result, err := r.play(ctx, model, r.config.EvalGames, evalSeed(r.config.Seed, r.Episodes), io.Discard)
	if err != nil {
		return err
	}
	if r.BestEval.Steps == 0 || result.Mean >= r.BestEval.Score {
		if err := r.dir.Write(rundir.BestFile, model.Encode); err != nil {
			return err
		}
		r.BestEval.Steps, r.BestEval.Score = r.Steps, result.Mean
	}
	r.tick()
	r.Evaluated = r.Episodes
	r.logs.Eval(r.Episodes, r.Steps, result.Mean, result.Std, r.Seconds)
	r.meter.Printf("Step %d: evaluation score %.1f, best %.1f", r.Steps, result.Mean, r.BestEval.Score)
	return r.logs.Flush()
}

func (r *run) testBest(ctx context.Context, last *eval.Result) (*rundir.Best, error) {
	switch r.BestEval.Steps {
	case 0:
		return nil, nil
	case r.Steps:
		return &rundir.Best{Steps: r.Steps, Test: last}, r.dir.Write(rundir.BestFile, r.agent.Model().Encode)
	}
	test, err := r.testFile(ctx, rundir.BestFile)
	if test == nil {
		return nil, err
	}
	return &rundir.Best{Steps: r.BestEval.Steps, Test: test}, nil
}

func (r *run) testInit(ctx context.Context) (*eval.Result, error) {
	if r.dir.Manifest.Init == "" {
		return nil, nil
	}
	test, err := r.testFile(ctx, rundir.InitFile)
	if test != nil {
		test.Assumptions = r.dir.Manifest.InitAssumptions
	}
	return test, err
}

// testFile gives another of the run's models the final test. The run can do without one that is lost.
func (r *run) testFile(ctx context.Context, name string) (*eval.Result, error) {
	model, err := r.loadModel(name)
	if err != nil {
		r.meter.Printf("warning: the result leaves out %s: %v. If you have a copy, put it back, delete %s and resume the run", name, err, rundir.ResultFile)
		return nil, nil
	}
	return r.play(ctx, model, r.config.TestGames, r.config.Seed, r.options.Progress)
}

// finish tests the trained agent, drops the replay, and writes the result. Each part
// can be done again, so a run that is killed here finishes when resumed.
func (r *run) finish(ctx context.Context) (_ *rundir.Result, err error) {
	result := r.result(r.StopReason)
	r.meter.Printf("Testing on %s", english.Plural(r.config.TestGames, "game", ""))
	if result.Test, err = r.play(ctx, r.agent.Model(), r.config.TestGames, r.config.Seed, r.options.Progress); err != nil {
		return nil, err
	}
	if result.Best, err = r.testBest(ctx, result.Test); err != nil {
		return nil, err
	}
	if result.InitTest, err = r.testInit(ctx); err != nil {
		return nil, err
	}
	if result.Rates, err = r.measureRates(); err != nil {
		return nil, err
	}
	if err := r.writeCheckpoint(false); err != nil {
		return nil, err
	}
	return result, r.dir.WriteResult(result)
}
