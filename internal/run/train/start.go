package train

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/machine"
)

// What the machine has. Tests replace them.
var (
	freeBytes   = folder.FreeBytes
	memoryBytes = machine.MemoryBytes
)

// checkStart refuses a run that would fail later, before it has a folder.
func checkStart(path string, c config.Config, emulator *ale.Emulator, o Options) error {
	actions := len(emulator.Actions())
	if o.Init != nil && o.Init.Actions() != actions {
		return fmt.Errorf("the model has %d actions, and %s has %d in the minimal set, which training uses: name another model or game", o.Init.Actions(), c.Game, actions)
	}
	need, _ := c.DiskBytes(actions)
	if free, known := freeBytes(path); known && free < need {
		return fmt.Errorf("the run needs about %.0f MB of disk, since a new checkpoint is written beside the last, and %s has %.0f MB free: "+
			"free some space, choose another --out, lower buffer_size, or take fewer snapshots", float64(need)/1e6, path, float64(free)/1e6)
	}
	return nil
}

func newManifest(emulator *ale.Emulator, o Options) (manifest rundir.Manifest, err error) {
	manifest = rundir.Manifest{
		Version: machine.Version(), Go: runtime.Version(), Emulator: "ALE " + install.EmulatorVersion,
		Game: emulator.Game(), ROM: emulator.MD5(), CPU: machine.CPU(), Kernels: kernel.Path(), Warnings: install.ROMWarnings(emulator.MD5()),
	}
	if os.Getenv(install.LibraryVariable) != "" {
		manifest.Emulator = "the user's own build of ALE"
	}
	if o.Init != nil {
		sum := sha256.New()
		if err := o.Init.Encode(sum); err != nil {
			return manifest, err
		}
		manifest.Init = fmt.Sprintf("%x", sum.Sum(nil))
		manifest.InitAssumptions = o.InitAssumptions
	}
	if o.ROM != "" {
		manifest.ROMPath, err = filepath.Abs(o.ROM)
	}
	return manifest, err
}

// newAgent makes the agent of a run's first step.
func (r *run) newAgent(fresh bool) (*agent.Agent, error) {
	c := r.config
	if !fresh || r.dir.Manifest.Init == "" {
		return agent.New(c.Game, r.actions, c.Settings, r.options.Threads)
	}
	model, err := r.loadModel(rundir.InitFile)
	if err != nil {
		return nil, err
	}
	return agent.NewFromModel(model, c.Settings, r.options.Threads)
}

// whiten gives the agent the map of its input, if the settings ask for one. It is the same for every run on a ROM.
func (r *run) whiten() error {
	if r.config.Whitening == 0 {
		return nil
	}
	states, err := r.fixedStates()
	if err != nil {
		return err
	}
	return r.agent.Whiten(states, r.config.Whitening)
}

func (r *run) loadModel(name string) (*agent.Model, error) {
	file, size, err := r.dir.OpenInput(name, "model", modelfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := agent.ReadModel(file, size)
	if err != nil {
		return nil, fmt.Errorf("cannot load the model %s: %w", r.dir.File(name), err)
	}
	return model, nil
}
