package lineup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/run/rundir"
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
	Name      string
	Model     *agent.Model // nil plays at random
	Path      string       // of the model's file; empty for the built-in agent
	Run       *Run         // nil unless that is one of a run's files
	FrameSkip int

	Assumptions, Warnings []string
	GameIsGuessed         bool

	foreign bool // the file is another library's
	hints   hints
}

func (a *Agent) open(name string) (err error) {
	a.Name = name
	switch _, missing := os.Stat(name); {
	case name == Unnamed, missing != nil && name == Builtin:
		a.Name = Builtin
		if a.Model, err = pretrained.Model(); err != nil {
			return fmt.Errorf("the built-in agent is damaged, so build breakout again from an intact clone: %w", err)
		}
		return nil
	case missing != nil && name == Random:
		return nil
	}
	if a.Path, err = modelFile(name); err != nil {
		return err
	}
	a.Model, err = agent.LoadModel(a.Path)
	switch {
	case errors.Is(err, modelfile.ErrForeign):
		a.foreign = true
		a.hints, err = readHints(a.Path)
	case err == nil:
		a.findRun()
	}
	return err
}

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
	for _, path := range []string{own, filepath.Join(name, modelfile.PolicyFile), filepath.Clean(name) + ".zip"} {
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
	switch {
	case a.Model != nil:
		return a.Model.Game()
	case len(a.hints.games) == 1:
		return a.hints.games[0]
	}
	return ""
}

// importModel reads another library's file, which names no game. The user's word beats the file's
// name, and that beats the game of the other agents.
func (a *Agent) importModel(asked, others, rom string) error {
	told := a.toldGame()
	if asked == "" && len(a.hints.games) > 1 {
		return mismatch("the name of %s mentions %s: say with --game which it plays", a.Path, strings.Join(a.hints.games, " and "))
	}
	emulator, err := ale.Open(cmp.Or(asked, told, others), ale.WithROM(rom))
	if err != nil {
		return err
	}
	defer emulator.Close()
	game := emulator.Game()
	if a.Model, err = agent.ImportModel(a.Path, game, len(emulator.Actions())); err != nil {
		return err
	}
	a.Assumptions = a.Model.Assumptions()
	switch {
	case told != "" && told != game:
		a.Warnings = append(a.Warnings, fmt.Sprintf("%s says that the model is for %s, and --game has it play %s", a.hints.source, told, game))
	case asked == "" && told != "":
		a.assume("the model is for %s, as %s says; for another game, pass --game", game, a.hints.source)
	case asked == "" && (others != "" || !holdsOneGame(rom)):
		a.GameIsGuessed = true
		a.assume("the model is for %s, though its file names no game; for another, pass --game", game)
	}
	return nil
}

func holdsOneGame(rom string) bool {
	if rom == "" {
		return false
	}
	games, _ := install.Scan(rom) // it has just been opened
	return len(games) == 1
}

func (a *Agent) assume(format string, args ...any) {
	a.Assumptions = append(a.Assumptions, fmt.Sprintf(format, args...))
}

func (a Agent) needsFrameSkip() bool {
	if a.Model == nil {
		return false
	}
	_, known := a.Model.FrameSkip()
	return !known
}

// setFrameSkip makes the agent's frame skip part of its model, and so of any file that is made of that.
func (a *Agent) setFrameSkip() {
	if a.Model != nil {
		a.Model = a.Model.WithFrameSkip(a.FrameSkip)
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

// Reopen reads the agent's file again, as it stands now.
func (a Agent) Reopen(rom string) (Agent, error) {
	l, err := Open(Request{Game: a.Model.Game(), ROM: rom}, a.Path)
	if err != nil {
		return a, err
	}
	again := l.Agents[0]
	again.Name, again.FrameSkip, again.Assumptions = a.Name, a.FrameSkip, a.Assumptions
	return again, nil
}
