package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/show"
)

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record [AGENT...]",
		Short: "Write a game as a GIF, an MP4 or a still, with no display",
		Long: `Write one of the games that eval scores as a video, or one frame of it as a PNG. Only an MP4 needs ffmpeg.
With no AGENT, the built-in one plays at its best; up to four play side by side.
A video leaves out what follows 30 seconds without a score. Ctrl-C keeps what has been played.
` + agentHelp,
		Example: `  breakout record --out game.gif --max-frames 1200
  breakout record runs/first builtin --out game.mp4 --index 17 --speed 2
  breakout record runs/first --snapshots --out learning.gif --max-frames 1200
  breakout record --saliency --from-frame 900 --out still.png`,
	}
	out := output{flag: "--out", formats: []format{gifFormat, mp4Format, pngFormat}}
	cmd.Flags().StringVar(&out.path, "out", "", "the `FILE`, ending in .gif, .mp4 or .png (default: a new GIF, named after the game)")
	flags := addShowFlags(cmd)
	// Finishing a video takes ffmpeg a while.
	const patience = time.Minute
	cmd.RunE = actionWithin(patience, func(cmd *cobra.Command, args []string) error {
		o, l, err := flags.resolve(cmd, args)
		if err != nil {
			return err
		}
		out.path = cmp.Or(out.path, unusedPath(cmp.Or(l.Agents[0].Game, install.DefaultGame), ".gif"))
		if err := out.check(l); err != nil {
			return err
		}
		announce(cmd, args)
		game, err := show.New(cmd.Context(), o)
		if err != nil {
			return err
		}
		defer game.Close()
		warn(cmd, game.Outcome().Warnings...)
		if err := game.Record(cmd.Context(), out.path); err != nil {
			return err
		}
		answer := struct {
			show.Outcome
			Out string `json:"out"`
		}{game.Outcome(), out.path}
		if cmd.Context().Err() != nil {
			return kept{fmt.Errorf("interrupted at frame %d; %s has what was played until then", answer.Frames, out.path)}
		}
		text := fmt.Sprintf("%s\nProtocol: %s\nWrote %s", answer.Outcome, answer.Protocol, out.path)
		if answer.SkippedFrames > 0 {
			text += fmt.Sprintf(", without %d frames in which nobody scored", answer.SkippedFrames)
		}
		return emit(cmd, answer, text)
	})
	return cmd
}
