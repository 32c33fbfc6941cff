package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/sys/folder"
)

// exported is what export says of its file.
type exported struct {
	Out          string   `json:"out"`
	OutSHA256    string   `json:"out_sha256"`
	SourceSHA256 string   `json:"source_sha256"`
	Format       string   `json:"format"`
	Game         string   `json:"game"`
	Actions      int      `json:"actions"`
	Head         string   `json:"head"`
	FrameSkip    int      `json:"frame_skip"`
	ModelSteps   *int     `json:"model_steps,omitempty"`
	Assumptions  []string `json:"assumptions,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
}

func (e exported) String() string {
	return fmt.Sprintf("Wrote %s: the %s head, for %s with %d actions", e.Out, e.Head, e.Game, e.Actions) +
		labelledLines("Assumed: ", e.Assumptions) + labelledLines("Warning: ", e.Warnings)
}

func labelledLines(label string, lines []string) string {
	return strings.Join(append([]string{""}, lines...), "\n"+label)
}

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
	out := output{flag: "--out", formats: []format{onnxFormat, modelFormat}}
	cmd.Flags().StringVar(&out.path, "out", "", "the `FILE`, ending in .onnx or .safetensors")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	flags := addAgentFlags(cmd)
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		l, err := flags.open(cmd, args)
		if err != nil {
			return err
		}
		source, err := withWeights(l)
		if err != nil {
			return err
		}
		if source.GameIsGuessed {
			return usagef("%s does not tell its game, and the new file would state one: name it with --game", source.Path)
		}
		if err := out.check(l); err != nil {
			return err
		}
		model := source.Weights()
		e := exported{
			Out: out.path, SourceSHA256: model.SHA256(), Format: "safetensors", Game: model.Game(), Actions: model.Actions(), FrameSkip: source.FrameSkip,
			ModelSteps: source.Steps(), Assumptions: source.Assumptions, Warnings: source.Warnings,
		}
		e.Head, _, _ = model.Head()
		encode := model.Encode
		if f, _ := out.format(); f.name == onnxFormat.name { // it has been checked
			e.Format, encode = "onnx", model.EncodeONNX
		}
		sum := sha256.New()
		if err := folder.WriteFile(out.path, func(w io.Writer) error { return encode(io.MultiWriter(w, sum)) }); err != nil {
			return err
		}
		e.OutSHA256 = hex.EncodeToString(sum.Sum(nil))
		return emit(cmd, e, e.String())
	})
	return cmd
}
