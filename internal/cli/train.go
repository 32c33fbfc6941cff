package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"al.essio.dev/pkg/shellescape"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/status"
	"github.com/breakout/breakout/internal/run/train"
	"github.com/breakout/breakout/internal/sys/machine"
)

// runsDir holds the runs that were given no --out.
const runsDir = "runs"

type trainFlags struct {
	train.Options
	out, resume, init, pixels string
	given                     func() (givenSettings, error)
}

func trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Train an agent, or go on with a run",
		Long: `Train an agent in a run folder, then test it.

Ctrl-C, SIGTERM, SIGHUP and SIGUSR1 save the run and stop. A resumed run is the same run, byte for byte.`,
		Example: `  breakout train --out runs/first
  breakout train --buffer-size 1e4 --seed 3 --out runs/large --stop-after 5e4
  breakout train --resume runs/large
  breakout train --init runs/first --out runs/longer`,
		Args: cobra.NoArgs,
	}
	f := &trainFlags{StopAfterSteps: train.Never, CheckpointPeriod: time.Minute}
	cmd.Flags().StringVar(&f.out, "out", "", "the new run's `DIR` (default: a new folder in "+runsDir+")")
	cmd.Flags().StringVar(&f.resume, "resume", "", "go on with the run in `DIR`")
	cmd.Flags().StringVar(&f.init, "init", "", "go on from the weights of an `AGENT`, with settings that keep its skill")
	countFlag(cmd, &f.StopAfterSteps, "stop-after", 0, train.Never-1, "pause when the run's total step count reaches N")
	pixelsFlag(cmd, &f.pixels)
	romFlag(cmd, &f.ROM)
	threadsFlag(cmd, &f.Threads)
	jsonFlag(cmd)
	f.given = configFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("out", "resume")
	cmd.MarkFlagsMutuallyExclusive("init", "resume")
	cmd.RunE = savingAction(f.run)
	return cmd
}

func (f *trainFlags) run(cmd *cobra.Command, _ []string) error {
	f.Progress = cmd.ErrOrStderr()
	given, err := f.given()
	if err != nil {
		return err
	}
	var outcome train.Outcome
	switch values := given.merged(); {
	case !cmd.Flags().Changed("resume"):
		outcome, err = f.start(cmd, values)
	case len(values) > 0:
		err = usagef("a resumed run keeps its settings, so --resume takes none: drop them, or start a new run from its weights with `%s`",
			shellescape.QuoteCommand([]string{"breakout", "train", "--init", f.resume}))
	default:
		outcome, err = train.Resume(cmd.Context(), f.resume, f.Options)
	}
	if err != nil {
		return err
	}
	defer outcome.Dir.Close()
	if outcome.Dir.Moved() {
		warn(cmd, "the run's folder was renamed, so it is not at "+outcome.Dir.Path+" any more: use its new name below")
	}
	if outcome.Test != nil {
		// The result must not be lost over its page.
		if err := reportFinishedRun(outcome.Dir); err != nil {
			warn(cmd, fmt.Sprintf("the run has no %s: %v", rundir.ReportFile, err))
		}
	}
	return emitRun(cmd, outcome.Dir.Path, outcome.Result)
}

func (f *trainFlags) start(cmd *cobra.Command, values config.Values) (train.Outcome, error) {
	build := f.newConfig
	if cmd.Flags().Changed("init") {
		build = f.configFromInit
	}
	c, err := build(cmd, values)
	if err != nil {
		return train.Outcome{}, err
	}
	if err := cmp.Or(c.CheckRewards(), c.FitsIn(machine.MemoryBytes())); err != nil {
		return train.Outcome{}, usage(err)
	}
	path := cmp.Or(f.out, unusedPath(filepath.Join(runsDir, c.Game+time.Now().Format("-20060102-150405")), ""))
	return train.Start(cmd.Context(), path, c, f.Options)
}

func (f *trainFlags) newConfig(_ *cobra.Command, values config.Values) (config.Config, error) {
	if _, named := values["game"]; !named && f.ROM != "" {
		found, err := install.FindROM(f.ROM, "")
		if err != nil {
			return config.Config{}, err
		}
		values = config.Merge(values, config.Values{"game": found.Game})
	}
	c, err := config.Build(values)
	return c, usage(err)
}

var stopWords = map[string]string{
	rundir.EpisodeCap:  "Stopped at the episode cap",
	rundir.EarlyStop:   "Stopped early, as the mean score no longer improved,",
	rundir.Paused:      "Paused",
	rundir.Interrupted: "Interrupted",
}

func emitRun(cmd *cobra.Command, path string, r *rundir.Result) error {
	text := fmt.Sprintf("%s after %d steps, %s and %s, in %s.\n",
		stopWords[r.StopReason], r.Steps, english.Plural(r.Episodes, "episode", ""), english.Plural(r.Games, "game", ""),
		status.Duration(r.Seconds))
	if r.Test != nil {
		text += r.Test.String()
		if r.Best != nil {
			text += fmt.Sprintf("\nBest:     %s, from step %d, scores %.1f under the same test", rundir.BestFile, r.Best.Steps, r.Best.Test.Mean)
		}
		if r.InitTest != nil {
			text += fmt.Sprintf("\nBefore:   the model of --init scores %.1f under the same test, and this run's %.1f", r.InitTest.Mean, r.Test.Mean)
			text += labelledLines("Assumed:  ", r.InitTest.Assumptions)
		}
		text += "\nRun:      " + path
	} else {
		text += "Go on with: " + rundir.ResumeCommand(path)
	}
	answer := struct {
		*rundir.Result
		Dir string `json:"dir"`
	}{r, path}
	if err := emit(cmd, answer, text); err != nil || r.StopReason != rundir.Interrupted {
		return err
	}
	return fmt.Errorf("interrupted; the run is saved, and `%s` goes on with it", rundir.ResumeCommand(path))
}
