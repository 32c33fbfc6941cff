package rundir

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/breakout/breakout/internal/install"
)

// Owner finds the run that a model's file belongs to, and the file's name within its folder.
func Owner(model string) (run, name string, found bool) {
	target, _ := filepath.EvalSymlinks(model) // what leads nowhere has no run
	for _, path := range []string{model, target} {
		path, _ = filepath.Abs(path) // likewise
		run, name = filepath.Dir(path), filepath.Base(path)
		if _, isSnapshot := snapshotSteps(name); isSnapshot && filepath.Base(run) == SnapshotsFolder {
			run = filepath.Dir(run)
		} else if !slices.Contains([]string{ModelFile, BestFile, InitFile}, name) {
			continue
		}
		if IsRun(run) {
			return run, name, true
		}
	}
	return "", "", false
}

// Stage is how far a run had got.
type Stage struct{ Steps, Episodes int }

// StageOf tells when one of the run's models was saved, given the name from Owner. It gives nil if
// the folder has lost the files that would tell.
func (d *Dir) StageOf(name string) *Stage {
	steps, known := snapshotSteps(name)
	switch result, _ := d.Result(); { // a damaged result leaves the checkpoint
	case name == InitFile:
		return &Stage{}
	case name == ModelFile && result != nil:
		return &Stage{result.Steps, result.Episodes}
	case name == ModelFile:
		return d.checkpointHeader().State
	case name == BestFile && result != nil && result.Best != nil:
		steps, known = result.Best.Steps, true
	case name == BestFile:
		evals, _ := d.Columns(EvalsFile, "steps", "score") // none are known if it cannot be read
		for i, score := range evals["score"] {
			if score == slices.Max(evals["score"]) {
				steps, known = int(evals["steps"][i]), true
			}
		}
	}
	if !known {
		return nil
	}
	if d.Config.EpisodeSteps > 0 {
		return &Stage{steps, steps / d.Config.EpisodeSteps}
	}
	episodes, _ := d.Columns(EpisodesFile, "steps") // likewise
	ended, _ := slices.BinarySearch(episodes["steps"], float64(steps+1))
	return &Stage{steps, ended}
}

// ROM is where the ROM is that the run began with: the --rom that it was given, or a release that
// has been set aside since. It is empty for the installed one.
func (d *Dir) ROM() string {
	given := d.Manifest.ROMPath
	if _, err := os.Stat(given); err != nil {
		given = ""
	}
	return cmp.Or(given, install.InstalledRelease(d.Manifest.ROM))
}
