package cli

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/testkit"
)

var (
	shownCommand = regexp.MustCompile("(?m)(?:^ *|`)breakout ([a-z][^`#\\n]*)")
	shownFlag    = regexp.MustCompile("`(--[a-z][a-z-]*)")
	placeholder  = regexp.MustCompile(`^[A-Z]+$`)
)

// checkCommand parses a command line, and builds any settings in it.
func checkCommand(line string) error {
	words := strings.Fields(line)
	for i, word := range words {
		if placeholder.MatchString(word) {
			words[i] = map[bool]string{true: "nature", false: "1"}[words[i-1] == "--protocol"]
		}
	}
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Lookup(config.PresetKey) == nil {
		return err
	}
	_, err = config.Build(flagValues(cmd))
	return err
}

func TestEachCommandAndFlagInTheManualIsOneOfTodays(t *testing.T) {
	commands := rootCommand().Commands()
	texts := map[string]string{}
	for _, page := range append(testkit.Must(filepath.Glob("../../docs/*.md"))(t), "../../README.md", "../../roms-instructions/README.md") {
		texts[page] = string(testkit.Read(t, page))
	}
	for _, cmd := range commands {
		texts[cmd.Name()+" --help"] = cmd.Example
	}
	checked := 0
	for source, text := range texts {
		for _, shown := range shownCommand.FindAllStringSubmatch(text, -1) {
			if checked++; checkCommand(shown[1]) != nil {
				t.Errorf("%s shows `breakout %s`: %v", source, shown[1], checkCommand(shown[1]))
			}
		}
		for _, shown := range shownFlag.FindAllStringSubmatch(text, -1) {
			name := strings.TrimPrefix(shown[1], "--")
			others := name == "help" || name == "export" || strings.HasPrefix(name, "mem") // cobra's and Slurm's
			if !others && !slices.ContainsFunc(commands, func(cmd *cobra.Command) bool { return cmd.Flags().Lookup(name) != nil }) {
				t.Errorf("%s shows %s, which no command has", source, shown[1])
			}
		}
	}
	if checked < 60 || checkCommand("eval --policy random") == nil || checkCommand("train --preset weak") == nil || checkCommand("train --gamma 2") == nil {
		t.Errorf("only %d commands were found, or a wrong one passes", checked)
	}
}

func TestHelpListsTheCommonFlagsFirst(t *testing.T) {
	var help strings.Builder
	Main([]string{"train", "--help"}, &help, &help)
	if order := `(?s)Flags:.*--preset.*The paper's settings:.*--buffer-size.*beyond the paper:.*--retry-share.*Other flags:.*--threads`; !regexp.MustCompile(order).MatchString(help.String()) {
		t.Errorf("got:\n%s", &help)
	}
}
