package install

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/infile"
)

// The conda-forge packages. They do not solve together, so each gets a prefix of its own.
const (
	emulatorPackage = "ale-py=" + EmulatorVersion + "=py39h9572895_1"
	librarySHA256   = "6ba6244580edf47b1891def8e822345c1aea7254e282c5a7e8bb7e7c7c79b913"
	romPackage      = "atari_py=0.2.6=py39h138c130_4"
	sitePackages    = "lib/python3.9/site-packages"
)

// Rights is what a user must be told about the ROMs.
const Rights = "The ROMs are the property of their owners and are not part of this project. Use them only as your rights allow."

func checkLibrary(path string) error {
	data, err := infile.Read(path, "library", 64<<20)
	if err != nil {
		return err
	}
	if fmt.Sprintf("%x", sha256.Sum256(data)) != librarySHA256 {
		return fmt.Errorf("the emulator at %s has the wrong checksum", path)
	}
	return nil
}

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

	if os.Getenv(LibraryVariable) == "" && checkLibrary(libraryIn(home)) != nil {
		if err := checkSystem(runtime.GOOS, runtime.GOARCH); err != nil {
			return err
		}
		if err := fetch(ctx, home, emulatorPackage, progress, keepEmulator); err != nil {
			return err
		}
	}
	if ownROMs != "" {
		return keepROMs(home, ownROMs, true)
	}
	have, _ := Scan(romsIn(home)) // it may be empty
	if !slices.ContainsFunc(fetchedGames(), func(game string) bool { return have[game].Data == nil }) {
		return nil
	}
	return fetch(ctx, home, romPackage, progress, keepFetchedROMs)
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

// checkSystem refuses the systems for which conda-forge's build of the emulator is of no use.
func checkSystem(system, processor string) error {
	switch {
	case system != "linux":
		return fmt.Errorf("breakout cannot load the emulator on %s, since it needs one that is built with GNU's libstdc++: use Linux on x86-64, "+
			"in a virtual machine or a container", system)
	case processor != "amd64":
		return fmt.Errorf("the emulator can be fetched only for x86-64. On %s, which is not tested, build ALE %s with GCC and "+
			"`cmake -DBUILD_SHARED_LIBS=ON -DBUILD_PYTHON_LIB=OFF`, set %s to its libale.so, and bring ROMs with `breakout setup --rom`",
			processor, EmulatorVersion, LibraryVariable)
	}
	return nil
}

// CondaClient finds a program that installs conda packages.
func CondaClient() (string, error) {
	// Shell integration often leaves only a function on PATH, and the program in a variable.
	for _, name := range []string{"micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("found none of micromamba, mamba and conda: install one, since the emulator and the ROMs come from conda-forge")
}

// noDefaults is a flag that only some clients have.
const noDefaults = "--no-default-packages"

func fetch(ctx context.Context, home, spec string, progress io.Writer, keep func(home, prefix string) error) error {
	client, err := CondaClient()
	if err != nil {
		return err
	}
	prefix := filepath.Join(home, "download")
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	defer os.RemoveAll(prefix)
	fmt.Fprintf(progress, "Fetching %s from conda-forge with %s\n", spec, filepath.Base(client))
	// The user's mirrors and proxies apply, but not what they want in every environment.
	args := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "--no-deps", "--no-pin", spec}
	if help, _ := exec.CommandContext(ctx, client, "create", "--help").Output(); bytes.Contains(help, []byte(noDefaults)) {
		args = append(args, noDefaults)
	}
	create := exec.CommandContext(ctx, client, args...)
	create.WaitDelay = time.Second // its children may outlive it
	if output, err := create.CombinedOutput(); err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return fmt.Errorf("%s could not fetch %s (%w). It said:\n%s\nIf that names no cause, check the network and your .condarc. Then run `breakout setup` again",
			filepath.Base(client), spec, err, strings.Join(lines[max(0, len(lines)-12):], "\n"))
	}
	return keep(home, prefix)
}

func keepEmulator(home, prefix string) error {
	// The package's other libale.so needs SDL.
	library := filepath.Join(prefix, sitePackages, "ale_py", "libale.so")
	if err := checkLibrary(library); err != nil {
		return fmt.Errorf("refusing the download: %w; clear the conda client's package cache and try again", err)
	}
	dir := EmulatorDir(home)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "lib"), 0o777)); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(dir, "include"), os.DirFS(filepath.Join(prefix, "include"))); err != nil {
		return err
	}
	// A copy, because the download may be a link into the client's cache.
	data, err := os.ReadFile(library)
	if err != nil {
		return err
	}
	return folder.WriteFile(libraryIn(home), folder.Bytes(data))
}

// keepFetchedROMs adds only the games that are missing, since the others may be the user's.
func keepFetchedROMs(home, prefix string) error {
	return keepROMs(home, filepath.Join(prefix, sitePackages, "atari_py", "atari_roms"), false)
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
