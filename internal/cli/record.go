package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/show"
)

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record [RUN|MODEL] --out FILE",
		Short: "Write a game as a GIF or an MP4, with no display",
		Long: `Write the first game that eval scores as a video. A GIF needs nothing else; an MP4 needs ffmpeg.
With no RUN or MODEL, the built-in agent plays.`,
		Example: `  breakout record --out game.gif --max-frames 1200
  breakout record runs/first --out game.mp4 --seed 7`,
	}
	out := cmd.Flags().String("out", "", "the video `FILE`, ending in .gif or .mp4")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	play := addPlayFlags(cmd)
	play.addPolicyFlag(cmd)
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if err := show.CheckVideoName(*out); err != nil {
			return usage(err)
		}
		l, err := play.resolve(cmd, args)
		if err != nil {
			return err
		}
		if err := l.checkOutput("--out", *out); err != nil {
			return err
		}
		l.announce()
		o := l.matchOf(l.agents[0])
		game, err := show.New(o)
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
		return emit(cmd, answer, fmt.Sprintf("%s\nProtocol: %s\nWrote %s", answer.Outcome, o.Protocol, *out))
	})
	return cmd
}
