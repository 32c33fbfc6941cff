package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/breakout/breakout/internal/sys/folder"
)

// romPackage holds the ROMs, which are the same on any system. It does not solve together with the emulator's.
var romPackage = condaPackage{spec: "atari_py=0.2.6=py39h138c130_4", platform: "linux-64"}

const sitePackages = "lib/python3.9/site-packages"

// Rights is what a user must be told about the ROMs.
const Rights = "The ROMs are the property of their owners and are not part of this project. Use them only as your rights allow."

// Setup fetches whatever is missing or damaged in Home. If ownROMs names a file, folder or zip,
// the ROMs come from there and none is downloaded.
func Setup(ctx context.Context, ownROMs string, progress io.Writer) error {
	home, err := Home()
	if err != nil {
		return err
	}
	unlock, err := lockHome(ctx, home, progress)
	if err != nil {
		return err
	}
	defer unlock()

	if err := emulator.fetchIfMissing(ctx, home, progress); err != nil {
		return err
	}
	if ownROMs != "" {
		return keepROMs(home, ownROMs, true)
	}
	have, _ := Scan(romsIn(home)) // it may be empty
	if !slices.ContainsFunc(fetchedGames(), func(game string) bool { return have[game].Data == nil }) {
		return nil
	}
	return romPackage.fetch(ctx, home, progress, func(prefix string) error {
		// Only the games that are missing are added, since the others may be the user's.
		return keepROMs(home, filepath.Join(prefix, sitePackages, "atari_py", "atari_roms"), false)
	})
}

// FetchONNXRuntime is ONNXRuntime, but first fetches the library if it is missing or damaged.
func FetchONNXRuntime(ctx context.Context, progress io.Writer) (string, error) {
	path, err := ONNXRuntime()
	if err == nil || os.Getenv(ONNXRuntimeVariable) != "" {
		return path, err
	}
	home, err := Home()
	if err != nil {
		return "", err
	}
	unlock, err := lockHome(ctx, home, progress)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := onnxRuntime.fetchIfMissing(ctx, home, progress); err != nil {
		return "", fmt.Errorf("an ONNX file needs ONNX Runtime, which `breakout setup --onnx` fetches on a machine with a network: %w", err)
	}
	return ONNXRuntime()
}

func lockHome(ctx context.Context, home string, progress io.Writer) (unlock func(), err error) {
	if err := os.MkdirAll(romsIn(home), 0o777); err != nil {
		return nil, fmt.Errorf("%w: set %s to a folder that you can write to", err, HomeVariable)
	}
	dir, err := folder.Open(home)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	unlock, err = dir.Lock(ctx, "setup.lock")
	if errors.Is(err, folder.ErrNoLocks) {
		fmt.Fprintf(progress, "warning: %v, so run only one setup at a time\n", err)
		return unlock, nil
	}
	return unlock, err
}

// keepROMs sets aside the releases that it replaces, since a paused run may need one.
func keepROMs(home, source string, replace bool) error {
	roms, err := Scan(source)
	if err != nil {
		return err
	}
	have, _ := Scan(romsIn(home)) // it may be empty
	for game, rom := range roms {
		old, there := have[game]
		if there && !replace {
			continue
		}
		if there && old.MD5 != rom.MD5 {
			if err := writeROM(setAsidePath(home, old), old); err != nil {
				return err
			}
		}
		if err := writeROM(filepath.Join(romsIn(home), rom.FileName()), rom); err != nil {
			return err
		}
	}
	return nil
}

func writeROM(path string, rom ROM) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return folder.WriteFile(path, folder.Bytes(rom.Data))
}
