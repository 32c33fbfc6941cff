package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/sweep"
	"github.com/breakout/breakout/internal/sys/folder"
)

type sweepFlags struct {
	sweep.Options
	seeds         int
	shard         string
	slurm, dryRun bool
	given         func() (givenSettings, error)
}

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep NAME|FILE.toml --out DIR [-- SBATCH OPTIONS]",
		Short: "Train a grid of runs, and report on them",
		Long: `Train a grid of runs, seed by seed, and record each in DIR/runs.csv.

NAME is one of ` + strings.Join(sweep.BuiltIn(), ", ") + `.
Settings given as flags apply to every run. Started again, a sweep skips what is in runs.csv
and resumes what is unfinished.`,
		Example: `  breakout sweep appendix-f --out runs/appendix-f
  breakout sweep appendix-f --out runs/appendix-f --seeds 3 --dry-run
  breakout sweep appendix-f --out runs/appendix-f --slurm -- --partition cpu --time 30`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash > 1 || dash == 0 || dash < 0 && len(args) != 1 {
				return fmt.Errorf("name one sweep: %s or a TOML file", strings.Join(sweep.BuiltIn(), ", "))
			}
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	f := &sweepFlags{}
	cmd.Flags().StringVar(&f.Dir, "out", "", "the sweep's `DIR`")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	countFlag(cmd, &f.seeds, "seeds", 1, sweep.MaxRuns, "seeds for each point (default: the sweep's)")
	countFlag(cmd, &f.Jobs, "jobs", 1, sweep.MaxRuns, "runs at once (default: as many as the cores and the memory allow)")
	countFlag(cmd, &f.Threads, "threads", 1, 256, "threads for each run (default: 1, and more for a run with several emulators)")
	cmd.Flags().StringVar(&f.shard, "shard", "1/1", "train only share `I/N` of the runs, I from 1 to N")
	cmd.Flags().BoolVar(&f.slurm, "slurm", false, "submit the runs as a Slurm job array; options after -- go to sbatch")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the command of each run that is still to do, and change nothing")
	romFlag(cmd, &f.ROM)
	jsonFlag(cmd)
	f.given = configFlags(cmd)
	cmd.RunE = savingAction(f.run)
	return cmd
}

func parseShard(text string) (shard, shards int, err error) {
	first, second, _ := strings.Cut(text, "/")
	shard, firstErr := strconv.Atoi(first)
	shards, secondErr := strconv.Atoi(second)
	if firstErr != nil || secondErr != nil || shard < 1 || shard > shards {
		return 0, 0, usagef("--shard is %q: write I/N with I from 1 to N, such as 2/8", text)
	}
	return shard, shards, nil
}

func (f *sweepFlags) run(cmd *cobra.Command, args []string) error {
	f.Progress = cmd.ErrOrStderr()
	shard, shards, err := parseShard(f.shard)
	switch {
	case err != nil:
		return err
	case len(args) > 1 && !f.slurm:
		return usagef("the options after -- are for sbatch: add --slurm, or drop them")
	case f.Dir == "" || rundir.IsRun(f.Dir):
		return usagef("--out %q cannot hold a sweep: name a folder that is not a run", f.Dir)
	}
	s, overrides, err := f.load(cmd, args[0])
	if err != nil {
		return err
	}
	jobs, err := s.Jobs(overrides)
	if err != nil {
		return usage(err)
	}
	if f.Plan.Jobs, err = sweep.Pending(jobs, f.Dir, f.ROM); err != nil {
		return err
	}
	f.Shared = os.Getenv("SLURM_ARRAY_TASK_ID") != "" // a shard of the user's own may have its folder to itself
	if !f.Shared {
		f.Plan.Arguments = f.arguments(s, overrides, args[1:])
	}
	pending := sweep.Shard(f.Plan.Jobs, shard, shards)
	done := len(sweep.Shard(jobs, shard, shards)) - len(pending)
	fmt.Fprintf(f.Progress, "%s to do, %d already in runs.csv\n", english.Plural(len(pending), "run", ""), done)
	for _, job := range pending {
		if err := job.Config.CheckRewards(); err != nil {
			return usage(err)
		}
	}
	f.SettleThreads(pending, f.slurm)
	if !f.dryRun {
		warnings, err := f.CheckMachine(pending)
		if err != nil {
			return err
		}
		warn(cmd, warnings...)
	}

	switch {
	case f.slurm && len(pending) > 0:
		submission, err := s.Submission(cmd.Context(), overrides, pending, len(jobs), f.Options, args[1:])
		if err != nil {
			return err
		}
		return f.submit(cmd, submission, pending, done)
	case f.dryRun:
		return f.list(cmd, pending)
	}
	return f.runHere(cmd, pending, done)
}

// arguments go on with the sweep from any folder.
func (f *sweepFlags) arguments(s *sweep.Sweep, overrides config.Values, sbatchOptions []string) []string {
	o := f.Options
	if o.ROM != "" {
		o.ROM, _ = filepath.Abs(o.ROM) // a ROM that cannot be found is refused later
	}
	words := append([]string{s.Name}, s.Flags(overrides, o)...)
	if f.Jobs > 0 {
		words = append(words, "--jobs", fmt.Sprint(f.Jobs))
	}
	if f.slurm {
		words = slices.Concat(words, []string{"--slurm", "--"}, sbatchOptions)
	}
	return words
}

// load reads the sweep, and the settings that apply to all its runs.
func (f *sweepFlags) load(cmd *cobra.Command, name string) (*sweep.Sweep, config.Values, error) {
	given, err := f.given()
	if err != nil {
		return nil, nil, err
	}
	s, err := sweep.Load(name)
	if err != nil {
		return nil, nil, usage(err)
	}
	s.Seeds = f.seeds
	// A flag is typed on purpose, but a run's config.toml sets everything.
	if keys := s.Cancelled(given.file); len(keys) > 0 {
		return nil, nil, usagef("--config sets %s, which would override the sweep's grid: take those lines out of a copy of the file", strings.Join(keys, ", "))
	}
	if keys := s.Cancelled(given.flags); len(keys) > 0 {
		warn(cmd, fmt.Sprintf("the flags set %s for every run, and so override the sweep's grid", strings.Join(keys, ", ")))
	}
	for _, game := range s.GameNames() {
		warn(cmd, install.GameNotes(game)...)
	}
	return s, given.merged(), nil
}

func (f *sweepFlags) submit(cmd *cobra.Command, submission *sweep.Submission, pending []sweep.Job, done int) error {
	if f.dryRun {
		fmt.Fprintln(f.Progress, submission)
		return f.list(cmd, pending)
	}
	ids, err := submission.Submit(cmd.Context())
	if err != nil {
		return err
	}
	return emit(cmd, map[string]any{"jobs": ids, "submitted": len(pending), "skipped": done},
		fmt.Sprintf("Submitted %s as Slurm job %s", english.Plural(len(pending), "run", ""), strings.Join(ids, ", ")))
}

func (f *sweepFlags) list(cmd *cobra.Command, jobs []sweep.Job) error {
	commands := []string{}
	for _, job := range jobs {
		commands = append(commands, job.Command(f.Options))
	}
	return emit(cmd, map[string]any{"commands": commands}, strings.Join(commands, "\n"))
}

func (f *sweepFlags) runHere(cmd *cobra.Command, pending []sweep.Job, done int) error {
	if err := f.ShareMachine(pending); err != nil {
		return usage(err)
	}
	written := writtenReport{Findings: stats.Findings{}}
	f.ReportRun = reportFinishedRun
	f.ReportTable = func(dir *folder.Folder, rows []ledger.Row) error {
		var document report.Document
		document, written = sweepReport(rows)
		written.Path = dir.File(rundir.ReportFile)
		return document.WriteIn(dir, rundir.ReportFile)
	}
	summary, err := sweep.Run(cmd.Context(), pending, f.Options)
	warn(cmd, written.Warnings...)
	if err != nil {
		return err
	}
	answer := struct {
		sweep.Summary
		Skipped int `json:"skipped"`
		writtenReport
	}{summary, done, written}
	text := fmt.Sprintf("%s finished, %d failed, %d already done.", english.Plural(summary.Finished, "run", ""), len(summary.Failed), done)
	if written.Path != "" {
		text += "\n" + written.String()
	}
	switch err := emit(cmd, answer, text); {
	case err != nil:
		return err
	case len(summary.Failed) > 0:
		return fmt.Errorf("%s failed, as said above; the same command tries again", english.Plural(len(summary.Failed), "run", ""))
	case summary.Finished+summary.Busy < len(pending):
		return errors.New("interrupted; the runs are saved, and the same command goes on with them")
	case summary.Busy > 0:
		return fmt.Errorf("another process on %s, such as a second sweep, was training %d of the runs: once it has ended, the same command completes the table; "+
			"to split a sweep on purpose, use --shard", f.Dir, summary.Busy)
	}
	return nil
}
