package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/status"
	"github.com/breakout/breakout/internal/sweep"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [DIR...]",
		Short: "Say how a run or a sweep is doing",
		Long: `Say whether a run or a sweep is alive, how far it is, what it scores, how long it has left, and what goes on with it.
With no DIR, do so for each one in ` + runsDir + `. Nothing is changed, and training is not disturbed.`,
		Example: `  breakout status runs/first
  breakout status runs/appendix-f --json`,
	}
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, dirs []string) error {
		named := len(dirs) > 0
		if !named {
			entries, _ := os.ReadDir(runsDir) // if it is missing, there are none
			for _, entry := range entries {
				if dir := filepath.Join(runsDir, entry.Name()); rundir.IsRun(dir) || ledger.IsSweep(dir) {
					dirs = append(dirs, dir)
				}
			}
		}
		if len(dirs) == 0 {
			return usagef("there is no run or sweep in %s: name the folder of one", runsDir)
		}
		var firstErr error
		for _, dir := range dirs {
			found, err := readStatus(dir)
			if err == nil && named && len(dirs) == 1 {
				err = emit(cmd, found, found.String())
			} else if err == nil {
				err = emit(cmd, found, strings.ReplaceAll(dir+"\n"+found.String(), "\n", "\n  "))
			}
			firstErr = cmp.Or(firstErr, err)
		}
		return firstErr
	})
	return cmd
}

func readStatus(dir string) (fmt.Stringer, error) {
	switch {
	case rundir.IsRun(dir):
		return status.Read(dir)
	case ledger.IsSweep(dir):
		return sweep.ReadStatus(dir)
	}
	return nil, notRunOrSweep(dir)
}

func notRunOrSweep(dir string) error {
	return fmt.Errorf("%s is not a run folder, nor a sweep's: name what `train` or `sweep` wrote", dir)
}
