package lineup

import (
	"fmt"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
)

// Run is what a model's run folder tells about it.
type Run struct {
	Path   string
	Config config.Config
	Stage  *rundir.Stage // nil if the folder does not tell

	rom, romMD5 string // rom is empty for the installed one
}

func (a *Agent) findRun() {
	path, name, found := rundir.Owner(a.Path)
	if !found {
		return
	}
	dir, err := rundir.OpenAsMade(path)
	if err != nil {
		a.Warnings = append(a.Warnings, fmt.Sprintf("it plays without its run's protocol and ROM, since %v", err))
		return
	}
	defer dir.Close()
	a.Run = &Run{Path: path, Config: dir.Config, Stage: dir.StageOf(name), rom: dir.ROM(), romMD5: dir.Manifest.ROM}
	switch {
	case dir.Has(rundir.ResultFile):
	case a.Run.Stage == nil:
		a.Warnings = append(a.Warnings, "the run is unfinished")
	default:
		a.Warnings = append(a.Warnings, fmt.Sprintf("the run is unfinished, and this is its model of step %d", a.Run.Stage.Steps))
	}
}

// Steps is how long the model had trained, or nil if that is unknown.
func (a Agent) Steps() *int {
	if a.Run == nil || a.Run.Stage == nil {
		return nil
	}
	return &a.Run.Stage.Steps
}
