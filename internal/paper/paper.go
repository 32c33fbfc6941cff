// Package paper sets a sweep against Appendix F of Zhang et al. (NeurIPS 2023): its Figures 4 and 5,
// and a verdict on each of their claims. docs/paper.md has the rules.
package paper

import (
	"fmt"
	"slices"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// The names of the built-in sweeps' grids, as runs.csv has them.
const (
	bufferGrid      = "figure4"
	explorationGrid = "figure5"
	linearHeadGrid  = "figure4-linear-head"
	theoremGrid     = "theorem-1"
)

// The sets of runs on which a claim is judged.
const (
	paperRuns      = "paper"
	wideRuns       = "wide"
	linearHeadRuns = "linear-head"
	algorithm1Runs = "algorithm-1"
)

// Split parts the runs of the paper's grids from any others.
func Split(rows []ledger.Row) (papers, others []ledger.Row) {
	for _, row := range rows {
		if slices.Contains([]string{bufferGrid, explorationGrid, linearHeadGrid, theoremGrid}, row.Grid) && row.Config.Game == install.DefaultGame {
			papers = append(papers, row)
		} else {
			others = append(others, row)
		}
	}
	return papers, others
}

// A figure is a part of the report, with what it says of the paper's claims.
type figure struct {
	file     string           // for the charts of its first section
	sections []report.Section // none if it has no runs
	curves   []chart.Chart
	findings stats.Findings
}

// judge adds findings that rest on one set of runs.
func (f *figure) judge(runs string, findings ...stats.Finding) {
	for _, finding := range findings {
		finding.Grid = runs
		f.findings = append(f.findings, finding)
	}
}

// Report judges runs of the paper's grids. The document still needs its lead.
func Report(rows []ledger.Row) (report.Document, stats.Findings) {
	document := report.Document{Title: "Appendix F of Zhang et al. (NeurIPS 2023), reproduced", Images: map[string]chart.Figure{}}
	grids := map[string][]ledger.Row{}
	for _, row := range rows {
		grids[row.Grid] = append(grids[row.Grid], row)
	}
	curves := report.Section{Heading: "Learning curves", Text: []string{report.CurvesNote}}
	findings := stats.Findings{}
	var sections []report.Section
	for _, f := range []figure{
		figure4(grids[bufferGrid]),
		linearHead(grids[linearHeadGrid], grids[bufferGrid]),
		figure5(grids[explorationGrid], grids[bufferGrid]),
		algorithm1(grids[theoremGrid]),
	} {
		if len(f.sections) == 0 {
			continue
		}
		findings = append(findings, f.findings...)
		sections = append(sections, f.sections...)
		document.Images[f.file] = f.sections[0].Charts
		curves.Charts = append(curves.Charts, f.curves...)
	}
	if len(curves.Charts) > 0 {
		sections = append(sections, curves)
		document.Images["learning-curves"] = curves.Charts
	}
	document.Sections = slices.Concat(verdictSections(findings), []report.Section{assumptions(rows)}, sections, []report.Section{rules})
	return document, findings
}

func verdictSections(findings stats.Findings) (sections []report.Section) {
	for _, runs := range []struct{ name, heading, lead string }{
		{paperRuns, "Verdicts on the paper's grid", fmt.Sprintf("These are the runs within the ranges of the paper's figures: a replay buffer of N = %g to %g steps, "+
			"and a first exploration probability of ε₀ = %g to %g.", paperBuffers.low, paperBuffers.high, paperEpsilons.low, paperEpsilons.high)},
		{wideRuns, "Verdicts on the wide grid", "These are all the runs, also those beyond the paper's ranges of the replay buffer's size N and the first exploration probability ε₀. " +
			"Over a narrow range every smooth curve looks straight, so only a wide one can tell forms apart."},
		{linearHeadRuns, "Verdict with another network", "We had to guess the size of the paper's network. These runs have DQN's usual one."},
		{algorithm1Runs, "Verdicts on Algorithm 1", "Appendix F trains Double DQN, but the theorems are about the paper's Algorithm 1. These runs test the theorem's claim with the theorem's algorithm."},
	} {
		if own := slices.DeleteFunc(slices.Clone(findings), func(f stats.Finding) bool { return f.Grid != runs.name }); len(own) > 0 {
			sections = append(sections, report.Section{Heading: runs.heading, Lead: runs.lead, Table: own.Table()})
		}
	}
	return sections
}

var rules = report.Section{
	Heading: "How a verdict is reached",
	Table: [][]string{
		{"Claim", "Supported when", "Contradicted when"},
		{"A trend", "the slope's 95% interval lies on the claimed side of zero, also with either end point left out", "the same holds on the other side"},
		{"Linear in 1/√N", "the trend holds, the line passes a lack-of-fit test at 5%, and that test rejects each of N, log N and 1/N at 5%", "the trend is contradicted, or the test rejects the line at 1%"},
		{"Linear in ε₀", "the trend holds, and the line passes the test at 5%", "likewise"},
	},
	Text: []string{"Anything else is too noisy to tell. A line is a least-squares fit through single runs. Its slope has Welch's interval, and the lack-of-fit test is the Welch–James test: " +
		"both let the seeds scatter more at one point than at another. The spread of a run is its distance from its point's mean. Runs whose other settings differ are never pooled."},
}
