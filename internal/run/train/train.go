// Package train runs the training protocol in a run folder, from its start or from its checkpoint.
package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/install"
	"github.com/breakout/breakout/internal/sys/machine"
)

// Never is the StopAfterSteps of a run that does not pause.
const Never = 1 << 62

// Options are the choices that do not change what a run computes.
type Options struct {
	ROM              string // empty for the installed one
	Threads          int
	StopAfterSteps   int
	CheckpointPeriod time.Duration
	Progress         io.Writer
	OnEpisode        func(shareDone float64) // may be nil
}

// Start makes a run in a new folder and trains it. When ctx ends, the run is saved and its result
// says that it was interrupted.
func Start(ctx context.Context, path string, c config.Config, o Options) (*rundir.Result, error) {
	emulator, err := ale.OpenFile(o.ROM, c.Game)
	if err != nil {
		return nil, err
	}
	defer emulator.Close()
	manifest := rundir.Manifest{
		Version: machine.Version(), Go: runtime.Version(), Emulator: "ALE " + install.EmulatorVersion,
		Game: c.Game, ROM: emulator.MD5(), CPU: machine.CPU(), Kernels: kernel.Path(),
	}
	if os.Getenv(install.LibraryVariable) != "" {
		manifest.Emulator = "the user's own build of ALE"
	}
	if o.ROM != "" {
		if manifest.ROMPath, err = filepath.Abs(o.ROM); err != nil {
			return nil, err
		}
	}
	dir, err := rundir.Create(path, c, manifest)
	if err != nil {
		return nil, err
	}
	defer dir.Unlock()
	return drive(ctx, dir, emulator, o)
}

// Resume goes on with a run. For a finished run it returns the result.
func Resume(ctx context.Context, path string, o Options) (*rundir.Result, error) {
	dir, err := rundir.Open(path)
	if err != nil {
		return nil, err
	}
	if err := dir.Lock(); err != nil {
		return nil, err
	}
	defer dir.Unlock()
	if result, err := dir.Result(); result != nil || err != nil {
		return result, err
	}
	if err := dir.Config.FitsIn(machine.MemoryBytes()); err != nil {
		return nil, err
	}
	if o.ROM == "" {
		o.ROM = dir.OwnROM()
	}
	emulator, err := ale.OpenFile(o.ROM, dir.Config.Game)
	if err != nil {
		return nil, err
	}
	defer emulator.Close()
	if emulator.MD5() != dir.Manifest.ROM {
		return nil, fmt.Errorf("the run began on the ROM with MD5 %s, and this one has %s: pass the first with --rom", dir.Manifest.ROM, emulator.MD5())
	}
	if dir.Manifest.Kernels != kernel.Path() {
		fmt.Fprintf(o.Progress, "warning: the run began on the %s kernels and goes on with the %s ones, so its last bits will differ from a straight run's\n",
			dir.Manifest.Kernels, kernel.Path())
	}
	return drive(ctx, dir, emulator, o)
}

func drive(ctx context.Context, dir *rundir.Dir, emulator *ale.Emulator, o Options) (*rundir.Result, error) {
	r, err := openRun(dir, emulator, o)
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
