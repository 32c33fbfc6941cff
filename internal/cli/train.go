package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/train"
	"github.com/breakout/breakout/internal/sys/install"
	"github.com/breakout/breakout/internal/sys/machine"
	"github.com/breakout/breakout/internal/sys/shell"
)

// runsDir holds the runs that were given no --out.
const runsDir = "runs"

type trainFlags struct {
	train.Options
	out, resume, init string
	given             func() (givenSettings, error)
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
  breakout train --init runs/first --epsilon-start 0.05 --out runs/longer`,
		Args: cobra.NoArgs,
	}
	f := &trainFlags{Options: train.Options{StopAfterSteps: train.Never, CheckpointPeriod: time.Minute}}
	cmd.Flags().StringVar(&f.out, "out", "", "the new run's `DIR` (default: a new folder in "+runsDir+")")
	cmd.Flags().StringVar(&f.resume, "resume", "", "go on with the run in `DIR`")
	cmd.Flags().StringVar(&f.init, "init", "", "start from the weights of an `AGENT`, and adopt its game and shape")
	countFlag(cmd, &f.StopAfterSteps, "stop-after", 0, train.Never-1, "pause when the run's total step count reaches N")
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
			shell.Command("breakout", "train", "--init", f.resume))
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
	if cmd.Flags().Changed("init") {
		source, err := agentOpener{values["game"], f.ROM, f.Progress}.openModel(f.init)
		if err != nil {
			return train.Outcome{}, err
		}
		f.Init = source.model
		f.ROM = cmp.Or(f.ROM, source.rom)
		if values, err = adopt(values, f.Init); err != nil {
			return train.Outcome{}, usage(err)
		}
	}
	c, err := buildConfig(values, f.ROM)
	if err != nil {
		return train.Outcome{}, err
	}
	return train.Start(cmd.Context(), cmp.Or(f.out, newRunPath(c)), c, f.Options)
}

// adopt adds a model's game and shape to the settings. They beat a preset's, but not the user's own.
func adopt(values config.Values, model *agent.Model) (config.Values, error) {
	head, layers, width := model.Head()
	own := config.Values{"game": model.Game(), "head": head, "head_layers": strconv.Itoa(layers), "head_width": strconv.Itoa(width)}
	asked, err := config.Build(config.Merge(own, values))
	if err != nil {
		return nil, err
	}
	for key, value := range asked.Values() {
		if fixed, ok := own[key]; ok && value != fixed {
			return nil, fmt.Errorf("%s is set to %s, and the model of --init has %s: drop that setting", key, value, fixed)
		}
	}
	return config.Merge(values, own), nil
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
		err = cmp.Or(c.CheckRewards(false), c.FitsIn(machine.MemoryBytes()))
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
	text := fmt.Sprintf("%s after %d steps, %s and %s, in %s.\n",
		stopWords[r.StopReason], r.Steps, english.Plural(r.Episodes, "episode", ""), english.Plural(r.Games, "game", ""),
		(time.Duration(r.Seconds) * time.Second).String())
	if r.Test != nil {
		text += r.Test.String()
		if r.Best != nil {
			text += fmt.Sprintf("\nBest:     %s, from step %d, scores %.1f under the same test", rundir.BestFile, r.Best.Steps, r.Best.Test.Mean)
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
