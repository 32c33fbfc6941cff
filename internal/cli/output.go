package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
)

// checkOutput refuses a file that the user named for a flag, if writing it would destroy work: a
// run's or a sweep's own file, a model, or one of the command's inputs.
func checkOutput(flag, path string, inputs ...string) error {
	for _, name := range []string{path, linkEnd(path)} {
		if owner := ownerOf(name); owner != "" {
			return usagef("%s %s would overwrite %s: choose another name", flag, path, owner)
		}
	}
	output, err := os.Stat(path)
	for _, input := range inputs {
		if info, inputErr := os.Stat(input); err == nil && inputErr == nil && output.Mode().IsRegular() && os.SameFile(output, info) {
			return usagef("%s %s would overwrite %s, which this command reads: choose another name", flag, path, input)
		}
	}
	return nil
}

// linkEnd follows symbolic links, also to a file that is not there yet.
func linkEnd(path string) string {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			break
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return path
}

func ownerOf(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	switch {
	case name != rundir.ReportFile && slices.Contains(rundir.Files, name) && rundir.IsRun(dir):
		return "the " + name + " of the run in " + dir
	case slices.Contains(ledger.Files, name) && exists(filepath.Join(dir, ledger.File)):
		return "the " + name + " of the sweep in " + dir
	case filepath.Ext(name) == filepath.Ext(rundir.ModelFile) && exists(path):
		return "a model"
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
