package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"al.essio.dev/pkg/shellescape"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/show"
)

// showFlags are the flags that watch and record share.
type showFlags struct {
	*playFlags
	options   show.Options
	snapshots bool
}

func addShowFlags(cmd *cobra.Command) *showFlags {
	f := &showFlags{}
	countFlag(cmd, &f.options.Index, "index", 0, eval.MaxGames-1, "the game's place in eval's scores, counted from 0")
	countFlag(cmd, &f.options.FromFrame, "from-frame", 0, math.MaxInt32, "start at this emulator frame of the game")
	cmd.Flags().Float64Var(&f.options.Speed, "speed", 1, "the pace; 1 is the game's own")
	cmd.Flags().BoolVar(&f.options.Saliency, "saliency", false, "light up where the best action's advantage comes from")
	cmd.Flags().BoolVar(&f.snapshots, "snapshots", false, fmt.Sprintf("show up to %d of a run's snapshots side by side", show.MaxAgents))
	f.playFlags = addPlayFlags(cmd)
	f.showcase = true
	return f
}

func (f *showFlags) resolve(cmd *cobra.Command, names []string) (o show.Options, l *lineup.Lineup, err error) {
	o = f.options
	var labels []string // if not the agents' names
	switch {
	case !(o.Speed >= show.MinSpeed && o.Speed <= show.MaxSpeed):
		return o, l, usagef("--speed is %g: it must be from %g to %d", o.Speed, show.MinSpeed, show.MaxSpeed)
	case len(names) > show.MaxAgents:
		return o, l, usagef("%d agents do not fit side by side: name up to %d, or use `breakout compare`", len(names), show.MaxAgents)
	case f.snapshots:
		if names, labels, err = stages(names); err != nil {
			return o, l, err
		}
	}
	if l, o.Match, err = f.playFlags.resolve(cmd, names); err != nil {
		return o, l, err
	}
	if limit := o.Match.Protocol.MaxFrames; o.FromFrame > limit {
		return o, l, usagef("--from-frame %d is past the game's cap of %d frames, which counts from the game's start: lower it, or raise --max-frames", o.FromFrame, limit)
	}
	hasModel := false
	o.Agents = l.Agents
	for i, a := range l.Agents {
		if labels != nil {
			o.Agents[i].Name = labels[i]
		}
		hasModel = hasModel || a.Weights() != nil
	}
	if o.Saliency && !hasModel {
		return o, l, usagef("random play looks at nothing, and an ONNX file gives no gradients, so there is no saliency: drop --saliency or name another model")
	}
	return o, l, nil
}

// stages picks evenly from a run's snapshots, the first and the last among them.
func stages(names []string) (paths, labels []string, err error) {
	if len(names) != 1 {
		return nil, nil, usagef("--snapshots shows the stages of one run: name its folder, and no other agent")
	}
	all := rundir.Snapshots(names[0])
	if len(all) == 0 {
		return nil, nil, fmt.Errorf("%s has no snapshots: name the folder of a run that was trained with --snapshot-period-episodes", names[0])
	}
	count := min(len(all), show.MaxAgents)
	for i := range count {
		snapshot := all[i*(len(all)-1)/max(count-1, 1)]
		paths = append(paths, snapshot.Path)
		labels = append(labels, message.NewPrinter(language.English).Sprintf("%d steps", snapshot.Steps))
	}
	return paths, labels, nil
}

// watchCommandFor is the command that shows one of the games that eval has just scored.
func watchCommandFor(evalCmd *cobra.Command, args []string, protocol string, index int) string {
	words := []string{"breakout", "watch"}
	for _, name := range args {
		if strings.HasPrefix(name, "-") {
			name = "./" + name
		}
		words = append(words, name)
	}
	evalCmd.Flags().Visit(func(f *pflag.Flag) {
		switch f.Name {
		case "protocol", "games", "trace", "out", "snapshots", "json", "threads":
		case "full-actions":
			words = append(words, "--"+f.Name+"="+f.Value.String())
		default:
			words = append(words, "--"+f.Name, f.Value.String())
		}
	})
	return shellescape.QuoteCommand(append(words, "--protocol", protocol, "--index", fmt.Sprint(index)))
}
