// Package install finds the emulator and the ROMs, and fetches them.
package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// EmulatorVersion is the version of the Arcade Learning Environment that Setup fetches.
const EmulatorVersion = "0.9.1"

// The environment variables that say where things are.
const (
	HomeVariable    = "BREAKOUT_HOME"
	LibraryVariable = "BREAKOUT_ALE_LIB"
	ROMsVariable    = "ALE_ROMS_DIR"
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
func EmulatorDir(home string) string { return filepath.Join(home, "ale", EmulatorVersion) }

// The library searches three folders above its own for what it links to. At this depth that is home.
func libraryIn(home string) string { return filepath.Join(EmulatorDir(home), "lib", "libale.so") }

func romsIn(home string) string { return filepath.Join(home, "roms") }

// Library returns the path of the emulator's shared library.
func Library() (string, error) {
	if own := os.Getenv(LibraryVariable); own != "" {
		if info, err := os.Stat(own); err != nil || !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is %s, which is not a file: point it at libale.so, or unset it", LibraryVariable, own)
		}
		return filepath.Abs(own)
	}
	home, err := Home()
	if err != nil {
		return "", err
	}
	// Loading a cut library would crash the process, so it is checked every time.
	switch err := checkLibrary(libraryIn(home)); {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("the emulator is not installed in %s: run `breakout setup`", home)
	case err != nil:
		return "", fmt.Errorf("%w: run `breakout setup` to replace it", err)
	}
	return libraryIn(home), nil
}
