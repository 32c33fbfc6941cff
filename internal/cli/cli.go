// Package cli is the command line: flags, wiring and exit codes.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/interrupt"
	"github.com/breakout/breakout/internal/sys/machine"
)

// The exit codes.
const (
	exitFailure = 1
	exitUsage   = 2
)

// Main runs the breakout command and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	// The heap is mostly weights and replay, which hold no pointers and are cheap to collect. Go's
	// default would let garbage grow as large again.
	const garbagePercent = 20
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
	return execute(rootCommand(), args, stdout, stderr)
}

func rootCommand() *cobra.Command {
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
	root.AddCommand(setupCommand(), trainCommand(), evalCommand(), compareCommand(), watchCommand(), recordCommand(),
		statusCommand(), exportCommand(), reportCommand(), sweepCommand(), theoryCommand(), doctorCommand(), versionCommand())
	return root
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

type body = func(cmd *cobra.Command, args []string) error

// savingAction adapts the body of a command that takes as long as it needs to save after a signal.
// Its errors are failures unless it marks them as usage.
func savingAction(run body) body {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, isUsage := errors.AsType[usageError](err); err == nil || isUsage {
			return err
		}
		return failure{err}
	}
}

// action is savingAction for a command with nothing to save. A signal ends it even where it waits
// for something that ignores its context, such as the reader of a named pipe.
func action(run body) body { return actionWithin(interrupt.Patience, run) }

// kept is the error of an interrupted command that says itself what it has left.
type kept struct{ error }

func actionWithin(patience time.Duration, run body) body {
	return savingAction(func(cmd *cobra.Command, args []string) error {
		stop := context.AfterFunc(cmd.Context(), func() {
			time.Sleep(patience)
			folder.Abandon()
			fmt.Fprintln(cmd.ErrOrStderr(), "breakout:", interrupted(cmd))
			os.Exit(exitFailure)
		})
		defer stop()
		err := run(cmd, args)
		if _, explained := errors.AsType[kept](err); err != nil && !explained && cmd.Context().Err() != nil {
			return interrupted(cmd) // and not what a killed helper program made of it
		}
		return err
	})
}

func interrupted(cmd *cobra.Command) error {
	return fmt.Errorf("interrupted; nothing is left half written, so run `%s` again when you like", cmd.CommandPath())
}

func execute(root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	ctx, stop := interrupt.Context()
	defer stop()
	stderr = interrupt.NewStream(ctx, stderr)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(interrupt.NewStream(ctx, stdout))
	root.SetErr(stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	groupFlagsInHelp(root)
	root.SetGlobalNormalizationFunc(dashes)
	root.SetFlagErrorFunc(suggestFlag)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, syscall.EPIPE) {
		return exitFailure // as after `| head`, where nobody wants to hear of it
	}
	fmt.Fprintf(stderr, "breakout: %v\n", err)
	if _, failed := errors.AsType[failure](err); failed {
		return exitFailure
	}
	fmt.Fprintf(stderr, "See `%s --help`.\n", cmd.CommandPath())
	return exitUsage
}

func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json") // a command without the flag prints text
	return asJSON
}

// emit prints a result to stdout: as JSON if --json was given, and otherwise as text.
func emit(cmd *cobra.Command, result any, text string) error {
	if wantsJSON(cmd) {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
}
