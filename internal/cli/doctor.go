package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
	"github.com/breakout/breakout/internal/sys/machine"
	"github.com/breakout/breakout/render/window"
)

type check struct {
	Name     string `json:"name"`
	OK       bool   `json:"ok"`
	Required bool   `json:"required"`
	Detail   string `json:"detail"`
}

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the emulator, the ROMs, the CPU and the display",
		Long:    "Check what breakout needs, and say how to get what is missing. It fails only if training and evaluation cannot run.",
		Example: "  breakout doctor",
		Args:    cobra.NoArgs,
	}
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		var checks []check
		var lines []string
		ready := true
		for _, c := range []struct {
			name     string
			required bool
			run      func() (string, error)
		}{
			{"emulator", true, checkEmulator},
			{"roms", true, checkROMs},
			{"cpu", false, checkCPU},
			{"display", false, func() (string, error) {
				display, err := checkDisplay(cmd.Context())
				return display, withCure(err, "a window needs that, and `watch --web` and `record` do not")
			}},
			{"onnx", false, func() (string, error) {
				path, err := install.ONNXRuntime()
				return path, withCure(err, "only ONNX files need it, and the first one fetches it")
			}},
			{"ffmpeg", false, func() (string, error) {
				path, err := exec.LookPath("ffmpeg")
				return path, withCure(err, "install it to record MP4; GIF works without")
			}},
		} {
			detail, err := c.run()
			mark := "ok"
			if err != nil {
				detail = err.Error()
				mark = "missing"
				ready = ready && !c.required
			}
			checks = append(checks, check{c.name, err == nil, c.required, detail})
			lines = append(lines, fmt.Sprintf("%-9s %-8s %s", c.name, mark, detail))
		}
		if err := emit(cmd, map[string]any{"ok": ready, "checks": checks}, strings.Join(lines, "\n")); err != nil || ready {
			return err
		}
		return errors.New("not ready to train or evaluate")
	})
	return cmd
}

func withCure(err error, cure string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", err, cure)
}

func checkEmulator() (string, error) {
	path, err := install.Library()
	if err != nil {
		if _, noClient := install.CondaClient(); noClient != nil {
			err = withCure(err, noClient.Error())
		}
		return "", err
	}
	if _, err := install.FindROM("", ""); err != nil {
		return path + " (not tried, for want of a ROM)", nil
	}
	emulator, err := ale.Open("")
	if err != nil {
		return "", err
	}
	defer emulator.Close()
	_, err = emulator.Act(0)
	return path, err
}

func checkROMs() (string, error) {
	if _, err := install.FindROM("", ""); err != nil {
		return "", err
	}
	dir, err := install.ROMsDir()
	if err != nil {
		return "", err
	}
	roms, err := install.Scan(dir)
	return fmt.Sprintf("%s in %s", english.Plural(len(roms), "game", ""), dir), err
}

// displayProgram is optional. It links X11, which is why it is not part of this one.
const displayProgram = "breakout-display"

func checkDisplay(ctx context.Context) (string, error) {
	monitor, err := window.Monitor()
	if err != nil {
		return "", err
	}
	self, _ := os.Executable() // if it is unknown, nothing is found beside it
	program, err := exec.LookPath(filepath.Join(filepath.Dir(self), displayProgram))
	if err != nil {
		return fmt.Sprintf("%d×%d; with %s installed, this would check its OpenGL too", monitor.X, monitor.Y, displayProgram), nil
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	said, err := exec.CommandContext(ctx, program).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		cause, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", errors.New(cause)
	}
	if err != nil {
		return "", fmt.Errorf("the display did not answer %s (%w)", displayProgram, err)
	}
	return strings.TrimSpace(string(said)), nil
}

func checkCPU() (string, error) {
	detail := fmt.Sprintf("%s, %s, %.1f GB, %s kernels", machine.CPU(), english.Plural(machine.Cores(), "usable core", ""), float64(machine.MemoryBytes())/1e9, kernel.Path())
	if kernel.Path() == kernel.Portable {
		return "", errors.New(detail + ", which are several times slower; the fast ones need Arm64, or x86-64 with AVX2 and FMA, and a build without the noasm tag")
	}
	return detail, nil
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		return emit(cmd, map[string]string{"version": machine.Version(), "go": runtime.Version(), "kernels": kernel.Path()},
			fmt.Sprintf("breakout %s (%s, %s kernels)", machine.Version(), runtime.Version(), kernel.Path()))
	})
	return cmd
}
