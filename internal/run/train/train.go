// Package train runs the training protocol in a run folder, from its start or from its checkpoint.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/machine"
)

// Never is the StopAfterSteps of a run that does not pause.
const Never = 1 << 62

// Options say how to go about a run. All but Init leave what it computes as it is.
type Options struct {
	Init             *agent.Model // the weights that Start begins from; nil for random ones
	InitAssumptions  []string     // about Init
	ROM              string       // empty for the installed one
	Threads          int
	StopAfterSteps   int
	CheckpointPeriod time.Duration
	Progress         io.Writer
	OnEpisode        func(shareDone float64) // may be nil
}

// Outcome is how far a run got. Its folder is unlocked but still open, so that a report goes to the
// same one. The caller closes it.
type Outcome struct {
	*rundir.Result
	Dir *rundir.Dir
}

// Start makes a run in a new folder and trains it. When ctx ends, the run is saved and its result
// says that it was interrupted.
func Start(ctx context.Context, path string, c config.Config, o Options) (Outcome, error) {
	emulator, err := ale.Open(c.Game, ale.WithROM(o.ROM))
	if err != nil {
		return Outcome{}, err
	}
	defer emulator.Close()
	if err := checkStart(path, c, emulator, o); err != nil {
		return Outcome{}, err
	}
	manifest, err := newManifest(emulator, o)
	if err != nil {
		return Outcome{}, err
	}
	var initModel folder.Fill
	if o.Init != nil {
		initModel = o.Init.Encode
	}
	dir, err := rundir.Create(path, c, manifest, initModel, o.Progress)
	if err != nil {
		return Outcome{}, err
	}
	result, err := drive(ctx, dir, emulator, o)
	return leave(dir, result, err)
}

// Resume goes on with a run. For a finished run it returns the result.
func Resume(ctx context.Context, path string, o Options) (Outcome, error) {
	dir, err := rundir.Open(path)
	if err != nil {
		return Outcome{}, err
	}
	result, err := resume(ctx, dir, o)
	return leave(dir, result, err)
}

func leave(dir *rundir.Dir, result *rundir.Result, err error) (Outcome, error) {
	if err != nil {
		dir.Close()
		return Outcome{}, err
	}
	dir.Unlock()
	return Outcome{result, dir}, nil
}

func resume(ctx context.Context, dir *rundir.Dir, o Options) (*rundir.Result, error) {
	if err := dir.Lock(o.Progress); err != nil {
		return nil, err
	}
	result, err := dir.Result()
	// A finished run whose model was deleted gets it back from the checkpoint.
	if err != nil || result != nil && (dir.Has(rundir.ModelFile) || !dir.Has(rundir.CheckpointFile)) {
		return result, err
	}
	if err := dir.Config.FitsIn(machine.MemoryBytes()); err != nil {
		return nil, err
	}
	o.ROM = cmp.Or(o.ROM, dir.ROM())
	emulator, err := ale.Open(dir.Config.Game, ale.WithROM(o.ROM))
	if err != nil {
		return nil, err
	}
	defer emulator.Close()
	if emulator.MD5() != dir.Manifest.ROM {
		return nil, fmt.Errorf("the run began on the ROM with MD5 %s, and this one has %s: pass the first with --rom", dir.Manifest.ROM, emulator.MD5())
	}
	if dir.Manifest.Kernels != kernel.Path() {
		fmt.Fprintf(o.Progress, "warning: the run began on the %s kernels and goes on with the %s ones, so its last bits may differ from a straight run's\n",
			dir.Manifest.Kernels, kernel.Path())
	}
	return drive(ctx, dir, emulator, o)
}

func drive(ctx context.Context, dir *rundir.Dir, emulator *ale.Emulator, o Options) (_ *rundir.Result, err error) {
	dir.MarkUnsaved("")
	defer func() {
		if err != nil {
			dir.MarkUnsaved(err.Error())
		} else {
			dir.MarkSaved()
		}
	}()
	for _, warning := range dir.Manifest.Warnings {
		fmt.Fprintln(o.Progress, "warning:", warning)
	}
	for _, assumption := range dir.Manifest.InitAssumptions {
		fmt.Fprintln(o.Progress, "Assumed:", assumption)
	}
	r, err := openRun(dir, len(emulator.Actions()), o)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.loop(ctx); err != nil {
		return nil, fmt.Errorf("%w\n%s keeps its last good checkpoint", err, dir.Path)
	}
	if r.Steps >= o.StopAfterSteps {
		return r.result(rundir.Paused), nil
	}
	if ctx.Err() == nil {
		if result, err := r.finish(ctx); !errors.Is(err, context.Canceled) {
			return result, err
		}
	}
	return r.result(rundir.Interrupted), nil
}
