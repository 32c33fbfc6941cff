package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/internal/sys/folder"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [AGENT] --out FILE",
		Short: "Write an agent's network as ONNX or safetensors",
		Long: `Write an agent's network for other programs. With no AGENT, it is the built-in one's.

An ONNX file takes uint8 frames, [N, 4, 84, 84], oldest first, and gives Q-values, [N, actions].
A safetensors file is a model like a run's own, whatever it was read from.`,
		Example: `  breakout export runs/first --out first.onnx
  breakout export dqn.zip --game pong --out pong.safetensors`,
		Args: cobra.MaximumNArgs(1),
	}
	out := cmd.Flags().String("out", "", "the `FILE`, ending in .onnx or .safetensors")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	var opener agentOpener
	gameFlag(cmd, &opener.game)
	romFlag(cmd, &opener.rom)
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) (err error) {
		format := strings.TrimPrefix(strings.ToLower(filepath.Ext(*out)), ".")
		if format != "onnx" && format != "safetensors" {
			return usagef("cannot tell a format from %q: end the name with .onnx or .safetensors", *out)
		}
		opener.notes = cmd.ErrOrStderr()
		if opener.game, err = gameName(cmd, opener.game); err != nil {
			return err
		}
		var source namedAgent
		if len(args) == 0 {
			source, err = openBuiltin()
		} else {
			source, err = opener.openModel(args[0])
		}
		if err != nil {
			return err
		}
		model := source.model
		if opener.game != "" && opener.game != model.Game() {
			return usagef("the model was trained on %s, not on %s: drop --game or name another model", model.Game(), opener.game)
		}
		if err := checkOutput("--out", *out, source.path, opener.rom); err != nil {
			return err
		}
		encode := model.Encode
		if format == "onnx" {
			encode = model.EncodeONNX
		}
		if err := folder.WriteFile(*out, encode); err != nil {
			return err
		}
		return emitExport(cmd, model, *out, format)
	})
	return cmd
}

func emitExport(cmd *cobra.Command, model *agent.Model, path, format string) error {
	head, _, _ := model.Head()
	answer := map[string]any{"out": path, "format": format, "game": model.Game(), "actions": model.Actions(), "head": head, "model_sha256": model.SHA256()}
	text := fmt.Sprintf("Wrote %s: the %s head, for %s with %d actions", path, head, model.Game(), model.Actions())
	return emit(cmd, answer, text)
}
