// Package cli is the command line: flags, wiring and exit codes.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/sys/machine"
)

// Main runs the breakout command and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "breakout",
		Short: "Train, score and watch a Double DQN agent on Atari Breakout",
		Example: `  breakout setup                  # fetch the emulator and the ROMs, once
  breakout train --out runs/first # Appendix F's run
  breakout eval runs/first
  breakout watch runs/first`,
		Version: machine.Version(),
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(setupCommand(), trainCommand(), evalCommand(), watchCommand(args, nil), recordCommand(),
		reportCommand(), sweepCommand(), theoryCommand(), doctorCommand(), versionCommand())
	return execute(root, args, stdout, stderr)
}

// failure is an error in doing the work. Any other error is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

type usageError struct{ error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// action adapts a command's body. Its errors are failures unless it marks them as usage.
func action(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := body(cmd, args)
		if _, isUsage := errors.AsType[usageError](err); err == nil || isUsage {
			return err
		}
		return failure{err}
	}
}

func execute(root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	// The signals stay caught while work is saved: schedulers and terminals often send two.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGUSR1)
	defer stop()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetGlobalNormalizationFunc(dashes)
	root.SetFlagErrorFunc(suggestFlag)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = failure{errors.New("interrupted")}
	}
	fmt.Fprintf(stderr, "breakout: %v\n", err)
	if _, failed := errors.AsType[failure](err); failed {
		return 1
	}
	fmt.Fprintf(stderr, "See `%s --help`.\n", cmd.CommandPath())
	return 2
}

// emit prints a result to stdout: as JSON if --json was given, and otherwise as text.
func emit(cmd *cobra.Command, result any, text string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}
