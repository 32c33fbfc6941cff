package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/paper/planted"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Write an HTML page on runs or on a sweep",
		Long: `Write one self-contained HTML page on run folders, or on sweep folders.
For a sweep only its runs.csv is needed, and Figures 4 and 5 are written beside the page.`,
		Example: `  breakout report runs/first
  breakout report runs/first runs/large --out both.html
  breakout report results/appendix-f`,
		Args: cobra.MinimumNArgs(1),
	}
	given := cmd.Flags().String("out", "", "the HTML `FILE` (default: report.html in the only DIR, or here for several)")
	images := cmd.Flags().Bool("images", false, "also write the runs' score curves beside the page, as SVG and PNG")
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, dirs []string) error {
		out := cmp.Or(*given, rundir.ReportFile)
		if *given == "" && len(dirs) == 1 {
			out = filepath.Join(dirs[0], out)
		}
		if slices.ContainsFunc(dirs, rundir.IsRun) {
			if err := report.Runs(out, dirs...); err != nil {
				return err
			}
			if *images {
				if err := report.ScoreCharts(filepath.Dir(out), dirs...); err != nil {
					return err
				}
			}
			return emitReport(cmd, out, nil)
		}
		var rows []ledger.Row
		for _, dir := range dirs {
			more, err := ledger.Read(dir)
			if err != nil {
				return err
			}
			if len(more) == 0 {
				return fmt.Errorf("%s is not a run folder, nor a sweep with rows in %s: name what `train` or `sweep` wrote", dir, ledger.File)
			}
			rows = append(rows, more...)
		}
		findings, err := report.Sweep(out, ledger.Merge(rows))
		if err != nil {
			return err
		}
		return emitReport(cmd, out, findings)
	})
	return cmd
}

func emitReport(cmd *cobra.Command, path string, findings stats.Findings) error {
	answer := struct {
		Report   string         `json:"report"`
		Findings stats.Findings `json:"findings,omitempty"`
	}{path, findings}
	return emit(cmd, answer, fmt.Sprintf("%sWrote %s", findings, path))
}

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
	countFlag(cmd, &o.Seeds, "seeds", 2, 1000, "runs for each point")
	countFlag(cmd, &o.Seed, "seed", 0, math.MaxInt, "seed of the problem and the runs")
	threadsFlag(cmd, &o.Threads)
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		if _, err := os.Stat(filepath.Join(*dir, ledger.File)); err == nil || rundir.IsRun(*dir) {
			return usagef("%s holds a run or a sweep, whose report would be overwritten: choose another --out", *dir)
		}
		if err := os.MkdirAll(*dir, 0o777); err != nil {
			return err
		}
		o.Progress = cmd.ErrOrStderr()
		out := filepath.Join(*dir, rundir.ReportFile)
		findings, err := planted.Report(cmd.Context(), out, o)
		if err != nil {
			return err
		}
		return emitReport(cmd, out, findings)
	})
	return cmd
}
