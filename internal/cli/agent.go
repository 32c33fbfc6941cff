package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/run/rundir"
)

// These name an agent, unless a file or a folder has that name.
const (
	builtinName = "builtin"
	randomName  = "random"
)

const agentHelp = "An AGENT is a run folder, a model file (ours, Stable-Baselines3's zip or CleanRL's), builtin or random."

// A namedAgent is what an AGENT argument stands for.
type namedAgent struct {
	name  string
	model *agent.Model // nil plays at random
	path  string       // of the model's file; empty for the built-in agent
	rom   string       // that its run was given; empty for the installed one
}

// An agentOpener knows which game to take for a file that names none.
type agentOpener struct {
	game, rom string // either may be empty
	notes     io.Writer
}

// openAll reads the files that name their game first, so that the others can follow them.
func (o agentOpener) openAll(names ...string) ([]namedAgent, error) {
	agents := make([]namedAgent, len(names))
	var foreign []*namedAgent
	for i, name := range names {
		var err error
		agents[i], err = openOwn(name)
		switch {
		case errors.Is(err, modelfile.ErrForeign):
			foreign = append(foreign, &agents[i])
		case err != nil:
			return nil, err
		case agents[i].model != nil:
			o.game = cmp.Or(o.game, agents[i].model.Game())
			o.rom = cmp.Or(o.rom, agents[i].rom)
		}
	}
	for _, a := range foreign {
		if err := o.importModel(a); err != nil {
			return nil, err
		}
	}
	return agents, nil
}

// openModel is for a command that needs weights.
func (o agentOpener) openModel(name string) (namedAgent, error) {
	agents, err := o.openAll(name)
	if err != nil {
		return namedAgent{}, err
	}
	if agents[0].model == nil {
		return namedAgent{}, usagef("random play has no weights: name a run folder, a model file or %s", builtinName)
	}
	return agents[0], nil
}

func (o agentOpener) importModel(a *namedAgent) error {
	emulator, err := ale.OpenFile(o.rom, o.game)
	if err != nil {
		return err
	}
	defer emulator.Close()
	if a.model, err = agent.ImportModel(a.path, emulator.Game(), len(emulator.Actions())); err != nil {
		return err
	}
	if o.game == "" {
		fmt.Fprintf(o.notes, "%s names no game, so it is taken to be for %s. For another, pass --game.\n", a.path, emulator.Game())
	}
	return nil
}

func openOwn(name string) (a namedAgent, err error) {
	a = namedAgent{name: name, path: name}
	info, err := os.Stat(name)
	switch {
	case err != nil && name == builtinName:
		return openBuiltin()
	case err != nil && name == randomName:
		return namedAgent{name: name}, nil
	case err == nil && info.IsDir():
		if a.path, err = modelIn(name); err != nil {
			return a, err
		}
		a.rom = romOfRun(name)
	case filepath.Base(filepath.Dir(name)) == rundir.SnapshotsFolder:
		a.rom = romOfRun(filepath.Dir(filepath.Dir(name)))
	}
	a.model, err = agent.LoadModel(a.path)
	return a, err
}

func romOfRun(path string) string {
	dir, err := rundir.Open(path)
	if err != nil {
		return "" // its model plays all the same
	}
	defer dir.Close()
	return dir.OwnROM()
}

func modelIn(dir string) (string, error) {
	path := filepath.Join(dir, rundir.ModelFile)
	switch unpacked := filepath.Join(dir, "policy.pth"); {
	case exists(path):
	case rundir.IsRun(dir):
		return "", fmt.Errorf("the run has no model at %s: `%s` writes it again from the checkpoint", path, rundir.ResumeCommand(dir))
	case exists(unpacked): // as a browser leaves Stable-Baselines3's zip
		return unpacked, nil
	}
	return path, nil
}

func openBuiltin() (namedAgent, error) {
	model, err := pretrained.Model()
	if err != nil {
		return namedAgent{}, fmt.Errorf("the built-in agent is damaged, so build breakout again from an intact clone: %w", err)
	}
	return namedAgent{name: builtinName, model: model}, nil
}
