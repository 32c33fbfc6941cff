// Package install finds the emulator and the ROMs, and fetches them.
package install

import (
	"fmt"
	"os"
	"path/filepath"
)

// EmulatorVersion is the version of the Arcade Learning Environment that Setup fetches.
const EmulatorVersion = "0.9.1"

// ONNXRuntimeVersion is the one that FetchONNXRuntime fetches.
const ONNXRuntimeVersion = "1.20.1"

// The environment variables that say where things are.
const (
	HomeVariable        = "BREAKOUT_HOME"
	LibraryVariable     = "BREAKOUT_ALE_LIB"
	ONNXRuntimeVariable = "BREAKOUT_ONNXRUNTIME_LIB"
	ROMsVariable        = "ALE_ROMS_DIR"
)

// Home is the folder that Setup fills.
func Home() (string, error) {
	if home := os.Getenv(HomeVariable); home != "" {
		return filepath.Abs(home)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w): set %s", err, HomeVariable)
	}
	return filepath.Join(cache, "breakout"), nil
}

// EmulatorDir holds the emulator's lib and include folders.
func EmulatorDir(home string) string { return filepath.Join(home, emulator.dir) }

func romsIn(home string) string { return filepath.Join(home, "roms") }

// Library returns the path of the emulator's shared library.
func Library() (string, error) { return emulator.path() }

// ONNXRuntime returns the path of that shared library.
func ONNXRuntime() (string, error) { return onnxRuntime.path() }
