package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/show"
)

// The programs that need X11, which is why they are not part of this one.
const (
	viewerProgram  = "breakout-watch"
	displayProgram = "breakout-display"
)

// Window is window.Run, which this package must not import.
type Window func(title string, tick func(pressed, held []string) (*image.RGBA, error)) error

// Watch runs the watch command in a window and returns its exit code. args are those of `breakout`.
func Watch(args []string, stdout, stderr io.Writer, window Window) int {
	root := &cobra.Command{Use: "breakout"}
	root.AddCommand(watchCommand(nil, window))
	if !slices.Contains(args, "watch") {
		args = append([]string{"watch"}, args...)
	}
	return execute(root, args, stdout, stderr)
}

// watchCommand shows the games in window. Without one, it hands allArgs over to the viewer.
func watchCommand(allArgs []string, window Window) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [AGENT...]",
		Short: "Watch agents play in a window",
		Long: `Watch the games that eval scores. The keys are listed in the window. With no AGENT, the built-in one plays
at its best; up to four play side by side. On a run that is still training, each game uses the newest model.
` + agentHelp,
		Example: `  breakout watch
  breakout watch runs/first --index 17 --from-frame 3000 --saliency
  breakout watch runs/first builtin --speed 4 --games 3`,
	}
	flags := addShowFlags(cmd)
	viewer := &show.Viewer{}
	countFlag(cmd, &viewer.Games, "games", 1, eval.MaxGames, "close after N games (default: play on)")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		o, _, err := flags.resolve(cmd, args)
		if err != nil {
			return err
		}
		if window == nil {
			return becomeViewer(cmd.Context(), allArgs)
		}
		announce(cmd, args)
		fmt.Fprintln(cmd.ErrOrStderr(), "Protocol:", o.Match.Protocol)
		if viewer.Show, err = show.New(cmd.Context(), o); err != nil {
			return err
		}
		defer viewer.Close()
		warn(cmd, viewer.Outcome().Warnings...)
		viewer.Finished = func(game show.Outcome) error { return emit(cmd, game, game.String()) }
		return window("breakout", func(pressed, held []string) (*image.RGBA, error) {
			if cmd.Context().Err() != nil {
				return nil, nil // Ctrl-C closes the window like any other way
			}
			return viewer.Tick(pressed, held)
		})
	})
	return cmd
}

func becomeViewer(ctx context.Context, args []string) error {
	viewer, _, err := findViewer(ctx)
	if err == nil {
		err = syscall.Exec(viewer, append([]string{viewer}, args...), os.Environ())
	}
	return fmt.Errorf("cannot open a window: %w\n`breakout record --out game.gif` draws the same picture without one", err)
}

// findViewer returns the viewer's path and a description of the display, if both can be used.
func findViewer(ctx context.Context) (viewer, display string, err error) {
	viewer, viewerErr := findProgram(viewerProgram)
	probe, probeErr := findProgram(displayProgram)
	if err := cmp.Or(viewerErr, probeErr); err != nil {
		return "", "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	said, err := exec.CommandContext(ctx, probe).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		cause, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", "", errors.New(cause)
	}
	if err != nil {
		return "", "", fmt.Errorf("the display did not answer %s (%w)", displayProgram, err)
	}
	return viewer, string(bytes.TrimSpace(said)), nil
}

// findProgram looks beside this program, then on PATH.
func findProgram(name string) (string, error) {
	self, _ := os.Executable() // if it is unknown, PATH is left
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the viewer is not installed: %s is neither beside breakout nor on PATH; `make install` builds it", name)
}
