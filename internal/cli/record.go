package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/show"
)

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record [AGENT...] --out FILE",
		Short: "Write a game as a GIF, an MP4 or a still, with no display",
		Long: `Write one of the games that eval scores as a video, or one frame of it as a PNG. Only an MP4 needs ffmpeg.
With no AGENT, the built-in one plays; up to four play side by side.
` + agentHelp,
		Example: `  breakout record --out game.gif --max-frames 1200
  breakout record runs/first builtin --out game.mp4 --index 17 --speed 2
  breakout record runs/first --snapshots --out learning.gif --max-frames 1200
  breakout record --saliency --from-frame 900 --out still.png`,
	}
	out := cmd.Flags().String("out", "", "the `FILE`, ending in .gif, .mp4 or .png")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	flags := addShowFlags(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if err := show.CheckOutputName(*out); err != nil {
			return usage(err)
		}
		o, l, err := flags.resolve(cmd, args)
		if err != nil {
			return err
		}
		if err := l.checkOutput("--out", *out); err != nil {
			return err
		}
		l.announce()
		game, err := show.New(cmd.Context(), o)
		if err != nil {
			return err
		}
		defer game.Close()
		warn(cmd, game.Outcome().Warnings...)
		if err := game.Record(cmd.Context(), *out); err != nil {
			return err
		}
		answer := struct {
			show.Outcome
			Out string `json:"out"`
		}{game.Outcome(), *out}
		return emit(cmd, answer, fmt.Sprintf("%s\nProtocol: %s\nWrote %s", answer.Outcome, o.Match.Protocol, *out))
	})
	return cmd
}
