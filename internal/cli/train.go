package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/train"
	"github.com/breakout/breakout/internal/sys/install"
	"github.com/breakout/breakout/internal/sys/machine"
)

// runsDir holds the runs that were given no --out.
const runsDir = "runs"

func trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Train an agent, or go on with a run",
		Long: `Train an agent in a run folder, then test it.

Ctrl-C, SIGTERM and SIGUSR1 save the run and stop. A resumed run is the same run, byte for byte.`,
		Example: `  breakout train --out runs/first
  breakout train --buffer-size 1e4 --seed 3 --out runs/large --stop-after 5e4
  breakout train --resume runs/large`,
		Args: cobra.NoArgs,
	}
	o := train.Options{StopAfterSteps: train.Never, CheckpointPeriod: time.Minute}
	out := cmd.Flags().String("out", "", "the new run's `DIR` (default: a new folder in "+runsDir+")")
	resume := cmd.Flags().String("resume", "", "go on with the run in `DIR`")
	countFlag(cmd, &o.StopAfterSteps, "stop-after", 0, train.Never-1, "pause when the run's total step count reaches N")
	romFlag(cmd, &o.ROM)
	threadsFlag(cmd, &o.Threads)
	jsonFlag(cmd)
	given := configFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("out", "resume")

	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		o.Progress = cmd.ErrOrStderr()
		values, err := given()
		if err != nil {
			return err
		}
		var result *rundir.Result
		path := *out
		if cmd.Flags().Changed("resume") {
			if path = *resume; len(values) > 0 {
				return usagef("a resumed run keeps its settings, so --resume takes none: drop them, or start a new run with --config %s",
					filepath.Join(path, rundir.ConfigFile))
			}
			result, err = train.Resume(cmd.Context(), path, o)
		} else {
			var c config.Config
			if c, err = buildConfig(values, o.ROM); err != nil {
				return err
			}
			if path == "" {
				path = newRunPath(c)
			}
			result, err = train.Start(cmd.Context(), path, c, o)
		}
		if err != nil {
			return err
		}
		if result.Test != nil {
			dir, err := rundir.Open(path)
			if err == nil {
				err = reportFinishedRun(dir)
			}
			if err != nil {
				return err
			}
		}
		return emitRun(cmd, path, result)
	})
	return cmd
}

func buildConfig(values config.Values, rom string) (config.Config, error) {
	if _, named := values["game"]; !named && rom != "" {
		found, err := install.FindROM(rom, "")
		if err != nil {
			return config.Config{}, err
		}
		values = config.Merge(values, config.Values{"game": found.Game})
	}
	c, err := config.Build(values)
	if err == nil {
		err = c.FitsIn(machine.MemoryBytes())
	}
	return c, usage(err)
}

func newRunPath(c config.Config) string {
	base := filepath.Join(runsDir, c.Game+time.Now().Format("-20060102-150405"))
	path := base
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = fmt.Sprintf("%s-%d", base, n)
	}
}

var stopWords = map[string]string{
	rundir.EpisodeCap:  "Stopped at the episode cap",
	rundir.EarlyStop:   "Stopped early, as the mean score no longer improved,",
	rundir.Paused:      "Paused",
	rundir.Interrupted: "Interrupted",
}

func emitRun(cmd *cobra.Command, path string, r *rundir.Result) error {
	text := fmt.Sprintf("%s after %d steps, %d episodes and %d games, in %s.\n",
		stopWords[r.StopReason], r.Steps, r.Episodes, r.Games, (time.Duration(r.Seconds) * time.Second).String())
	if r.Test != nil {
		text += r.Test.String()
		if r.Best != nil {
			text += fmt.Sprintf("\nBest:     %s, from step %d, scores %.1f ± %.1f under the same test", rundir.BestFile, r.Best.Steps, r.Best.Test.Mean, r.Best.Test.Std)
		}
		text += "\nRun:      " + path
	} else {
		text += "Go on with: breakout train --resume " + path
	}
	answer := struct {
		*rundir.Result
		Dir string `json:"dir"`
	}{r, path}
	if err := emit(cmd, answer, text); err != nil || r.StopReason != rundir.Interrupted {
		return err
	}
	return fmt.Errorf("interrupted; the run is saved, and `breakout train --resume %s` goes on with it", path)
}
