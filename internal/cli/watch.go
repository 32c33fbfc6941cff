package cli

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/show"
	"github.com/breakout/breakout/internal/show/web"
	"github.com/breakout/breakout/render/window"
)

type watchFlags struct {
	*showFlags
	viewer show.Viewer
	web    bool
	port   int
}

func watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [AGENT...]",
		Short: "Watch agents play, in a window or in a browser",
		Long: `Watch the games that eval scores. The keys are listed under the picture. With no AGENT, the built-in one plays
at its best; up to four play side by side. On a run that is still training, each game uses the newest model.
` + agentHelp,
		Example: `  breakout watch
  breakout watch runs/first --web
  breakout watch runs/first --index 17 --from-frame 3000 --saliency
  breakout watch runs/first builtin --speed 4 --games 3`,
	}
	f := &watchFlags{port: web.UsualPort}
	cmd.Flags().BoolVar(&f.web, "web", false, "show the games in a browser, here or through an SSH tunnel")
	countFlag(cmd, &f.port, "port", 0, math.MaxUint16, "the port for --web; 0 picks a free one")
	f.showFlags = addShowFlags(cmd)
	countFlag(cmd, &f.viewer.Games, "games", 1, eval.MaxGames, "close after N games (default: play on)")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		err := f.run(cmd, args)
		if errors.Is(err, window.ErrNoDisplay) {
			return fmt.Errorf("cannot open a window: %w\nAdd --web to watch in a browser, also over SSH, or write a video with `breakout record`", err)
		}
		return err
	})
	return cmd
}

func (f *watchFlags) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("port") && !f.web {
		return usagef("--port is for a browser: add --web, or drop it")
	}
	o, _, err := f.resolve(cmd, args)
	if err == nil && !f.web {
		_, err = window.Monitor() // before the wait for a late --from-frame
	}
	if err != nil {
		return err
	}
	announce(cmd, args)
	fmt.Fprintln(cmd.ErrOrStderr(), "Protocol:", o.Match.Protocol)
	if f.viewer.Show, err = show.New(cmd.Context(), o); err != nil {
		return err
	}
	defer f.viewer.Close()
	warn(cmd, f.viewer.Outcome().Warnings...)
	f.viewer.Finished = func(game show.Outcome) error { return emit(cmd, game, game.String()) }
	if f.web {
		return f.serve(cmd)
	}
	return window.Run("breakout", func(pressed, held []string) (*image.RGBA, error) {
		if errors.Is(cmd.Context().Err(), context.Canceled) {
			return nil, nil // Ctrl-C closes the window like any other way
		}
		return f.viewer.Tick(pressed, held)
	})
}

func (f *watchFlags) serve(cmd *cobra.Command) error {
	server, err := web.Listen(f.port)
	if err != nil && !cmd.Flags().Changed("port") {
		server, err = web.Listen(0) // someone else has the usual one
	}
	if err != nil {
		return fmt.Errorf("%w: choose another --port, or 0 for a free one", err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Open this in a browser:\n  %s\nFrom another machine, first run this there:\n  %s\nThe games wait while no browser is open. Ctrl-C ends them.\n",
		server.URL(), server.TunnelCommand())
	return server.Serve(cmd.Context(), &f.viewer)
}
