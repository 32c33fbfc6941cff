package train

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/scoring"
)

// match is the run's test, with other games if the arguments say so.
func (r *run) match(model *agent.Model, games, seed int) scoring.Match {
	protocol, _ := eval.Named(r.config.TestProtocol) // the settings have been checked
	protocol.Games, protocol.Seed = games, seed
	return scoring.Match{
		Game: r.config.Game, ROM: r.options.ROM, Protocol: protocol,
		Model: model, Backend: r.config.Backend, Threads: r.options.Threads, Progress: r.options.Progress,
	}
}

func (r *run) test(ctx context.Context, model *agent.Model) (*eval.Result, error) {
	return r.match(model, r.config.TestGames, r.config.Seed).Run(ctx)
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
	return r.test(ctx, model)
}

// finish tests the trained agent, drops the replay, and writes the result. Each part
// can be done again, so a run that is killed here finishes when resumed.
func (r *run) finish(ctx context.Context) (_ *rundir.Result, err error) {
	result := r.result(r.StopReason)
	r.meter.Printf("Testing on %s", english.Plural(r.config.TestGames, "game", ""))
	if result.Test, err = r.test(ctx, r.agent.Model()); err != nil {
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
