package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/paper"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Write an HTML page on runs or on a sweep",
		Long: `Write one self-contained HTML page on run folders, or on sweep folders.
For a sweep only its three tables are needed. The paper's grids also get its figures, as files beside the page.`,
		Example: `  breakout report runs/first
  breakout report runs/first runs/large --out both.html
  breakout report results/appendix-f`,
		Args: cobra.MinimumNArgs(1),
	}
	given := cmd.Flags().String("out", "", "the HTML `FILE` (default: report.html in the only DIR, or here for several)")
	images := cmd.Flags().Bool("images", false, "also write the runs' score curves beside the page, as SVG and PNG")
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, dirs []string) (err error) {
		out := cmp.Or(*given, rundir.ReportFile)
		if *given == "" && len(dirs) == 1 {
			out = filepath.Join(dirs[0], out)
		}
		if err := checkOutput("--out", out); err != nil {
			return err
		}
		var written writtenReport
		if slices.ContainsFunc(dirs, rundir.IsRun) {
			written, err = reportRuns(out, dirs, *images)
		} else {
			written, err = reportTables(cmd, out, dirs)
		}
		if err != nil {
			return err
		}
		return emit(cmd, written, written.String())
	})
	return cmd
}

// writtenReport is what a report says outside its page.
type writtenReport struct {
	Path     string         `json:"report,omitempty"`
	Findings stats.Findings `json:"findings,omitzero"` // a sweep's are a list, if an empty one
	Scores   report.Summary `json:"summary,omitempty"`
}

func (r writtenReport) String() string {
	return fmt.Sprintf("%s%sWrote %s", r.Findings, r.Scores, r.Path)
}

func reportRuns(out string, paths []string, withImages bool) (writtenReport, error) {
	var dirs []*rundir.Dir
	for _, path := range paths {
		dir, err := rundir.Open(path)
		if err != nil {
			return writtenReport{}, err
		}
		defer dir.Close()
		dirs = append(dirs, dir)
	}
	document, summary, err := report.Runs(dirs...)
	if err != nil {
		return writtenReport{}, err
	}
	if !withImages {
		document.Images = nil
	}
	return writtenReport{Path: out, Scores: summary}, document.Write(out)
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

func reportTables(cmd *cobra.Command, out string, dirs []string) (writtenReport, error) {
	var rows []ledger.Row
	for _, dir := range dirs {
		more, err := ledger.ReadPath(dir)
		if err != nil {
			return writtenReport{}, err
		}
		if len(more) == 0 {
			return writtenReport{}, fmt.Errorf("%s is not a run folder, nor a sweep with rows in %s: name what `train` or `sweep` wrote", dir, ledger.File)
		}
		rows = append(rows, more...)
	}
	rows, err := ledger.Join(rows)
	if err != nil {
		return writtenReport{}, err
	}
	warn(cmd, ledger.Gaps(rows)...)
	document, written := sweepReport(rows)
	written.Path = out
	return written, document.Write(out)
}

// sweepReport sets the paper's grids against the paper, and any other runs against each other.
func sweepReport(rows []ledger.Row) (report.Document, writtenReport) {
	papers, others := paper.Split(rows)
	written := writtenReport{Findings: stats.Findings{}, Scores: report.Summarize(others)}
	document := report.Document{Page: page.Page{Title: "Sweep"}}
	if len(papers) > 0 {
		document, written.Findings = paper.Report(papers)
	}
	document.Lead = report.SweepLead(rows)
	document.Sections = append(document.Sections, report.SweepSections(others)...)
	return document, written
}
