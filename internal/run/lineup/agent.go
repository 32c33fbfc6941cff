package lineup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/scoring"
)

// These name an agent, unless a file or a folder has that name.
const (
	Builtin = "builtin"
	Random  = "random"
)

// Unnamed stands for the built-in agent whatever files there are.
const Unnamed = "\x00"

// An Agent is what one name stands for.
type Agent struct {
	Name string
	// Model is nil for random play, and in a lineup of Many until Load. It is an *agent.Model unless the file is ONNX.
	Model     scoring.Network
	Path      string // of the model's file; empty for the built-in agent
	Run       *Run   // nil unless that is one of a run's files
	Game, ROM string // the latter is empty for the installed one
	SHA256    string // empty for random play
	FrameSkip int

	Assumptions, Warnings []string
	GameIsGuessed         bool

	actions      int
	ownFrameSkip int  // 0 if the file does not tell
	foreign      bool // the file is another program's, and is read once its game is settled
	hints        hints
	asked        Request
}

func (a *Agent) open(name string) (err error) {
	a.Name = name
	var model *agent.Model
	switch _, missing := os.Stat(name); {
	case name == Unnamed, missing != nil && name == Builtin:
		a.Name = Builtin
		if model, err = pretrained.Model(); err != nil {
			return fmt.Errorf("the built-in agent is damaged, so build breakout again from an intact clone: %w", err)
		}
		a.take(model)
		return nil
	case missing != nil && name == Random:
		return nil
	}
	if a.Path, err = modelFile(name); err != nil {
		return err
	}
	model, err = agent.LoadModel(a.Path)
	switch {
	case errors.Is(err, modelfile.ErrForeign):
		a.foreign = true
		return a.readHints()
	case err == nil:
		a.take(model)
		a.findRun()
	}
	return err
}

// take notes what there is to know of a model, and keeps it unless there are too many to hold.
func (a *Agent) take(model scoring.Network) {
	a.Game, a.actions, a.SHA256 = model.Game(), model.Actions(), model.SHA256()
	if ours, ok := model.(*agent.Model); ok {
		if frames, known := ours.FrameSkip(); known {
			a.ownFrameSkip = frames
		}
	}
	if !a.asked.Many {
		a.Model = model
	}
}

// IsRandom reports whether the agent has no model.
func (a Agent) IsRandom() bool { return a.SHA256 == "" && a.Model == nil && !a.foreign }

// Weights is the agent's model, or nil if it has none that this program computes itself.
func (a Agent) Weights() *agent.Model {
	model, _ := a.Model.(*agent.Model)
	return model
}

const pfrlFile = "model.pt"

// modelFile finds the file that a name stands for. If there is none, loading says so.
func modelFile(name string) (string, error) {
	info, _ := os.Stat(name)
	if info != nil && !info.IsDir() {
		return name, nil
	}
	own := filepath.Join(name, rundir.ModelFile)
	if rundir.IsRun(name) && !isFile(own) {
		return "", fmt.Errorf("the run has no model at %s: `%s` writes it again from the checkpoint", own, rundir.ResumeCommand(name))
	}
	// A browser unpacks Stable-Baselines3's zip, and that library leaves the ending out of its names.
	for _, path := range []string{own, filepath.Join(name, modelfile.PolicyFile), filepath.Join(name, pfrlFile), filepath.Clean(name) + ".zip"} {
		if isFile(path) {
			return path, nil
		}
	}
	if info == nil {
		return name, nil
	}
	return modelInFolder(name)
}

// modelInFolder finds the last model in the folder of an RL Zoo run, or of a CleanRL one.
func modelInFolder(dir string) (string, error) {
	entries, _ := os.ReadDir(dir) // what cannot be listed has no model to offer
	var last, others []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch ending := filepath.Ext(path); {
		case ending == ".cleanrl_model", ending == ".zip" && gymID.MatchString(entry.Name()):
			last = append(last, path)
		case ending == ".zip":
			others = append(others, path)
		}
	}
	if len(last) == 1 {
		return last[0], nil
	}
	if found := slices.Concat(last, others); len(found) > 0 {
		return "", fmt.Errorf("%s holds no one last model: name the file that you mean, such as %s", dir, found[0])
	}
	return "", fmt.Errorf("no model at %s: name a run folder or a model file", filepath.Join(dir, rundir.ModelFile))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// toldGame is empty unless the file or its name tells one.
func (a Agent) toldGame() string {
	if a.Game == "" && len(a.hints.games) == 1 {
		return a.hints.games[0]
	}
	return a.Game
}

func (a *Agent) assume(format string, args ...any) {
	a.Assumptions = append(a.Assumptions, fmt.Sprintf(format, args...))
}

func (a Agent) needsFrameSkip() bool { return !a.IsRandom() && a.ownFrameSkip == 0 }

// setFrameSkip makes the agent's frame skip part of its model, and so of any file that is made of that.
func (a *Agent) setFrameSkip() {
	if model := a.Weights(); model != nil {
		a.Model = model.WithFrameSkip(a.FrameSkip)
	}
}

func (a *Agent) inferFrameSkip() {
	const otherwise = "for another, pass --frame-skip"
	a.FrameSkip = cmp.Or(a.hints.frameSkip, env.FramesPerStep)
	switch {
	case a.hints.frameSkip == 0:
		a.assume("the model learnt with a frame skip of %d, though its file does not say; %s", a.FrameSkip, otherwise)
		return
	case a.hints.doubt != "":
		a.assume("the model learnt with a frame skip of %d, since %s; %s", a.FrameSkip, a.hints.doubt, otherwise)
	}
	a.setFrameSkip()
}

// Load reads the agent's file, as it stands now.
func (a Agent) Load(ctx context.Context) (Agent, error) {
	if a.IsRandom() {
		return a, nil
	}
	request := a.asked
	request.Game, request.ROM, request.Many = a.Game, a.ROM, false
	l, err := Open(ctx, request, cmp.Or(a.Path, Unnamed))
	if err != nil {
		return a, err
	}
	again := l.Agents[0]
	again.Name, again.FrameSkip, again.Assumptions = a.Name, a.FrameSkip, a.Assumptions
	if again.SHA256 == a.SHA256 {
		again.Warnings = a.Warnings
	}
	return again, nil
}
