package cli

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/machine"
	"github.com/breakout/breakout/internal/sys/settings"
)

func flagName(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

func dashes(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	return pflag.NormalizedName(flagName(name))
}

func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	name := unknown.GetSpecifiedName()
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	near := settings.Near(name, names)
	if key, foreign := config.ForeignKey(name); foreign && cmd.Flags().Lookup(flagName(key)) != nil {
		near = []string{flagName(key)}
	}
	if len(near) == 0 {
		return fmt.Errorf("unknown flag --%.64s", name)
	}
	return fmt.Errorf("unknown flag --%.64s: did you mean --%s?", name, strings.Join(near, " or --"))
}

// count is a whole-number flag within bounds, which may be written like 4e5.
type count struct {
	value       *int
	least, most int
}

func (c count) Type() string { return "N" }

// String hides a default that is out of bounds, which stands for "not given".
func (c count) String() string {
	if *c.value < c.least || *c.value > c.most {
		return "0"
	}
	return strconv.Itoa(*c.value)
}

func (c count) Set(text string) error {
	n, err := settings.Count(text)
	switch {
	case err != nil:
		return err
	case n < c.least:
		return fmt.Errorf("it must be at least %d", c.least)
	case n > c.most:
		return fmt.Errorf("it must be at most %d", c.most)
	}
	*c.value = n
	return nil
}

func countFlag(cmd *cobra.Command, value *int, name string, least, most int, help string) {
	cmd.Flags().Var(count{value, least, most}, name, help)
}

// choice is a flag with a fixed set of values.
type choice struct {
	value   *string
	name    string
	choices []string
}

func (c choice) Type() string   { return "NAME" }
func (c choice) String() string { return *c.value }

func (c choice) Set(text string) (err error) {
	*c.value, err = settings.Choose(c.name, text, c.choices)
	return err
}

func choiceFlag(cmd *cobra.Command, value *string, name string, choices []string, help string) {
	if len(choices) <= 6 {
		help += ": " + strings.Join(choices, ", ")
	}
	cmd.Flags().Var(choice{value, name, choices}, name, help)
	complete(cmd, name, choices)
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func jsonFlag(cmd *cobra.Command) { cmd.Flags().Bool("json", false, "print the result as JSON") }

func romFlag(cmd *cobra.Command, rom *string) {
	cmd.Flags().StringVar(rom, "rom", "", "your own ROM: a `FILE`, or a folder or zip that holds it")
}

func threadsFlag(cmd *cobra.Command, threads *int) {
	*threads = machine.Cores()
	countFlag(cmd, threads, "threads", 1, 256, "threads to use; the results do not depend on it")
	// With no processor to spare, Go's scheduler takes a thread's away during each emulator call.
	cmd.PreRun = func(*cobra.Command, []string) { runtime.GOMAXPROCS(*threads + 1) }
}

// configFlags adds a flag for each config key, and returns what reads them.
func configFlags(cmd *cobra.Command) func() (givenSettings, error) {
	flags := cmd.Flags()
	defaults := config.Default()
	flags.SortFlags = false
	var preset string
	choiceFlag(cmd, &preset, config.PresetKey, config.Presets(), "the settings to start from (the defaults shown are "+config.DefaultPreset+"'s)")
	file := flags.String("config", "", "a TOML `FILE` of settings; it beats the preset, and flags beat it")
	for _, f := range defaults.Fields() {
		help := f.Help
		if len(f.Choices) > 0 {
			help += ": " + f.Allowed()
		}
		flags.Var(&setting{f.String(), f.IsText()}, flagName(f.Key), help)
		complete(cmd, flagName(f.Key), f.Choices)
	}
	return func() (given givenSettings, err error) {
		if flags.Changed("config") {
			if given.file, err = config.ReadFile(*file); err != nil {
				return given, usage(err)
			}
		}
		given.flags = flagValues(cmd)
		warn(cmd, install.GameNotes(given.merged()["game"])...)
		return given, nil
	}
}

func flagValues(cmd *cobra.Command) config.Values {
	values := config.Values{}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if key, err := config.Key(f.Name); err == nil {
			values[key] = f.Value.String()
		}
	})
	return values
}

// givenSettings are the values of --config and of the other flags.
type givenSettings struct{ file, flags config.Values }

func (g givenSettings) merged() config.Values { return config.Merge(g.file, g.flags) }

// setting holds a config flag's text for config.Build to read.
type setting struct {
	text   string
	isName bool
}

func (s *setting) String() string { return s.text }

func (s *setting) Set(text string) error {
	s.text = text
	return nil
}

func (s *setting) Type() string {
	if s.isName {
		return "NAME"
	}
	return "N"
}
