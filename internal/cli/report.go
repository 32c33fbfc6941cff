package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/paper"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/sweep"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Write an HTML page on runs or on a sweep",
		Long: `Write one self-contained HTML page on run folders, or on sweep folders.
For a sweep only its three tables are needed. The paper's grids also get its figures, as files beside the page.`,
		Example: `  breakout report runs/first
  breakout report runs/first runs/large --out both.html
  breakout report results/appendix-f results/appendix-f-wide`,
		Args: func(_ *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				return errors.New("name the folder of a run or of a sweep")
			}
			return nil
		},
	}
	out := output{flag: "--out", formats: []format{pageFormat}}
	cmd.Flags().StringVar(&out.path, "out", "", "the HTML `FILE` (default: report.html in the only DIR, or here for several)")
	images := cmd.Flags().Bool("images", false, "also write the score plots and curves beside the page, as SVG and PNG")
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, dirs []string) error {
		if len(dirs) == 1 {
			out.path = cmp.Or(out.path, filepath.Join(dirs[0], rundir.ReportFile))
		}
		out.path = cmp.Or(out.path, rundir.ReportFile)
		if err := out.check(nil); err != nil {
			return err
		}
		read := reportTables
		if slices.ContainsFunc(dirs, rundir.IsRun) {
			read = reportRuns
		}
		document, written, err := read(dirs)
		if err != nil {
			return err
		}
		if *images {
			document.IncludeExtraImages()
		}
		if err := document.Write(out.path); err != nil {
			return err
		}
		written.Path = out.path
		warn(cmd, written.Warnings...)
		return emit(cmd, written, written.String())
	})
	return cmd
}

// writtenReport is what a report says outside its page.
type writtenReport struct {
	Path     string         `json:"report,omitempty"`
	Findings stats.Findings `json:"findings,omitzero"` // a sweep's are a list, if an empty one
	Scores   report.Summary `json:"summary,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	UnderWay int            `json:"under_way,omitempty"`
	Pending  int            `json:"pending,omitempty"`
}

func (r writtenReport) unfinished() string {
	if r.UnderWay+r.Pending == 0 {
		return ""
	}
	return fmt.Sprintf("The sweep is unfinished: %d under way, and %d pending.\n", r.UnderWay, r.Pending)
}

func (r writtenReport) String() string {
	return fmt.Sprintf("%s%s%sWrote %s", r.Findings, r.Scores, r.unfinished(), r.Path)
}

func reportRuns(paths []string) (report.Document, writtenReport, error) {
	var dirs []*rundir.Dir
	for _, path := range paths {
		dir, err := rundir.Open(path)
		if err != nil {
			return report.Document{}, writtenReport{}, err
		}
		defer dir.Close()
		dirs = append(dirs, dir)
	}
	document, summary, err := report.Runs(dirs...)
	return document, writtenReport{Scores: summary, Warnings: document.Caveats}, err
}

// reportFinishedRun gives a run its page, unless it has one that is newer than its result.
func reportFinishedRun(dir *rundir.Dir) error {
	page, pageErr := dir.Stat(rundir.ReportFile)
	result, resultErr := dir.Stat(rundir.ResultFile)
	if pageErr == nil && resultErr == nil && !page.ModTime().Before(result.ModTime()) {
		return nil
	}
	document, _, err := report.Runs(dir)
	if err != nil {
		return err
	}
	return dir.Write(rundir.ReportFile, document.Encode)
}

func reportTables(dirs []string) (document report.Document, written writtenReport, err error) {
	var rows []ledger.Row
	var underWay, pending int
	for _, dir := range dirs {
		more, err := ledger.ReadPath(dir)
		if err != nil {
			return document, written, err
		}
		rows = append(rows, more...)
	}
	if rows, err = ledger.Join(rows); err != nil {
		return document, written, err
	}
	for _, dir := range dirs {
		progress, err := sweep.ReadProgress(dir, rows)
		if err != nil || !ledger.IsSweep(dir) {
			return document, written, cmp.Or(err, notRunOrSweep(dir))
		}
		underWay += len(progress.UnderWay)
		pending += progress.Pending
	}
	document, written = sweepReport(rows)
	written.UnderWay, written.Pending = underWay, pending
	if len(rows) == 0 {
		document.Lead = "No run has finished. " + written.unfinished()
	}
	return document, written, nil
}

// sweepReport sets the paper's grids against the paper, and any other runs against each other.
func sweepReport(rows []ledger.Row) (report.Document, writtenReport) {
	papers, others := paper.Split(rows)
	written := writtenReport{Findings: stats.Findings{}, Scores: report.Summarize(others), Warnings: ledger.Caveats(rows)}
	document := report.Document{Title: "Sweep"}
	if len(papers) > 0 {
		document, written.Findings = paper.Report(papers)
	}
	document.Lead, document.Caveats = report.SweepLead(rows), written.Warnings
	document.AddSweep(others)
	return document, written
}
