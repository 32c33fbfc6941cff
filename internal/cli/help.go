package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/breakout/breakout/internal/run/config"
)

var (
	paperFlags = strings.Fields(`buffer-size episodes episode-steps epsilon-start epsilon-end window-episodes patience head-layers head-width gamma target loss
		optimizer learning-rate momentum batch-size warmup-steps update-period-steps updates-per-period target-period-steps test-protocol test-games`)
	ruleFlags    = strings.Fields("epsilon temperature temperature-rise-steps sticky max-noop-frames serve max-frames mode difficulty full-actions")
	machineFlags = strings.Fields("rom backend threads json help")
)

// flagHeadings are in the order of the help: first the few flags that most people need.
var flagHeadings = []string{"Flags", "The paper's settings", "Settings beyond the paper", "To change one rule of the protocol", "Other flags"}

func flagGroup(cmd *cobra.Command, flag string) int {
	_, notASetting := config.Key(flag)
	switch {
	case slices.Contains(machineFlags, flag):
		return 4
	case cmd.Flags().Lookup("protocol") != nil && slices.Contains(ruleFlags, flag):
		return 3
	case slices.Contains(paperFlags, flag):
		return 1
	case notASetting == nil && !slices.Contains([]string{"preset", "game", "seed"}, flag):
		return 2
	}
	return 0
}

func groupedFlags(cmd *cobra.Command) string {
	var groups []string
	for i, heading := range flagHeadings {
		group := &pflag.FlagSet{}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if flagGroup(cmd, f.Name) == i {
				group.AddFlag(f)
			}
		})
		if len(groups) == 0 {
			heading = flagHeadings[0]
		}
		if group.HasFlags() {
			groups = append(groups, heading+":\n"+group.FlagUsages())
		}
	}
	return strings.Join(groups, "\n")
}

func groupFlagsInHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("groupedFlags", groupedFlags)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages", "{{groupedFlags .", 1))
}
