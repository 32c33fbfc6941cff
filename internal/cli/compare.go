package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/contest"
	"github.com/breakout/breakout/internal/sys/folder"
)

type compareFlags struct {
	*manyFlags
	outs []string
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare AGENT AGENT... | SWEEP | NAME=AGENT,AGENT...",
		Short: "Score agents, or methods over their seeds, and say which differ",
		Long: `Score two or more agents on the same games, and say which differ.

A method is several models that differ only in their training seed and their game: a sweep's runs with equal
settings, or the agents after NAME=. Methods get intervals over their seeds, and aggregates over their games.
` + agentHelp,
		Example: `  breakout compare runs/first builtin random
  breakout compare dqn.zip runs/first --protocol dqn-2015 --games 100 --out compare.html
  breakout compare runs/sweep --snapshots --scores scores.csv --out table.tex --out figure.pdf
  breakout compare ours=runs/a,runs/b,runs/c PPO=ppo-1.onnx,ppo-2.onnx,ppo-3.onnx --protocol dopamine`,
	}
	f := &compareFlags{manyFlags: addManyFlags(cmd, "scores")}
	cmd.Flags().StringArrayVar(&f.outs, "out", nil, "write a `FILE`: a page (.html), tables (.tex, .csv) or a figure (.pdf); give it again for more")
	cmd.RunE = action(f.run)
	return cmd
}

var comparisonWriters = map[string]func(*report.Comparison, io.Writer) error{
	pageFormat.endings[0]: (*report.Comparison).WritePage, latexFormat.endings[0]: (*report.Comparison).WriteLaTeX,
	csvFormat.endings[0]: (*report.Comparison).WriteCSV, pdfFormat.endings[0]: (*report.Comparison).WritePDF,
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) error {
	entries, err := contest.Read(args, true, f.snapshots)
	if err != nil {
		return err
	}
	warn(cmd, entries.Warnings...)
	f.Many = entries.HasMethods()
	if !f.Many && (len(args) < 2 || len(args) > report.MaxCompared) {
		return usagef("compare takes 2 to %d agents, and got %d: name run folders, model files, builtin or random; or a sweep; or methods, as NAME=AGENT,AGENT", report.MaxCompared, len(args))
	}
	l, match, err := f.resolve(cmd, entries.Names())
	if err != nil {
		return err
	}
	members, methods := report.Members(entries.All, l.Agents), map[string]bool{}
	for _, member := range members {
		methods[member.Method] = true
	}
	if len(methods) > report.MaxCompared {
		return usagef("compare takes up to %d methods, and got %d: name those that you mean, as NAME=AGENT,AGENT, or score them all with `breakout eval`", report.MaxCompared, len(methods))
	}

	var comparison *report.Comparison
	play := func() error {
		results, err := f.play(cmd, l, match, nil)
		if err == nil && f.Many {
			comparison = report.CompareMethods(results, members)
		} else if err == nil {
			comparison = report.Compare(results)
		}
		return err
	}
	// Each file is opened before the games, so that none are lost over it.
	for _, path := range f.outs {
		out := output{"--out", path, []format{pageFormat, latexFormat, csvFormat, pdfFormat}}
		if path == f.board.path {
			return usagef("--out and --scores both name %s, and are different tables: choose another name for one", path)
		}
		if err := out.check(l); err != nil {
			return err
		}
		kind, _ := out.format() // it has been checked
		first := play
		play = func() error {
			return folder.WriteFile(path, func(w io.Writer) error {
				if err := first(); err != nil {
					return err
				}
				return comparisonWriters[kind.endings[0]](comparison, w)
			})
		}
	}
	if err := play(); err != nil {
		return err
	}
	text := comparison.String()
	if len(f.outs) > 0 {
		text += "\nWrote " + strings.Join(f.outs, ", ")
	}
	return emit(cmd, comparison, text)
}
