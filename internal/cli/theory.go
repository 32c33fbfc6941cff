package cli

import (
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/paper/planted"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
)

func theoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "theory --out DIR",
		Short:   "Test the paper's theorems on a small problem whose best weights are known",
		Example: "  breakout theory --out runs/theory",
		Args:    cobra.NoArgs,
	}
	o := planted.Options{Seeds: 20}
	dir := cmd.Flags().String("out", "", "the `DIR` to write report.html in")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	countFlag(cmd, &o.Seeds, "seeds", 2, 1000, "runs for each point; the shortest experiments take a multiple")
	countFlag(cmd, &o.Seed, "seed", 0, math.MaxInt, "seed of the problem and the runs")
	threadsFlag(cmd, &o.Threads)
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		if _, err := os.Stat(filepath.Join(*dir, ledger.File)); err == nil || rundir.IsRun(*dir) {
			return usagef("%s holds a run or a sweep, whose report would be overwritten: choose another --out", *dir)
		}
		out := output{"--out", filepath.Join(*dir, rundir.ReportFile), []format{pageFormat}}
		if err := out.check(nil); err != nil {
			return err
		}
		if err := os.MkdirAll(*dir, 0o777); err != nil {
			return err
		}
		o.Progress = cmd.ErrOrStderr()
		document, findings, err := planted.Report(cmd.Context(), o)
		if err != nil {
			return err
		}
		written := writtenReport{Path: out.path, Findings: findings}
		if err := document.Write(written.Path); err != nil {
			return err
		}
		return emit(cmd, written, written.String())
	})
	return cmd
}
