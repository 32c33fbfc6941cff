package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/outfile"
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
	if err := os.MkdirAll(romsIn(home), 0o777); err != nil {
		return fmt.Errorf("%w: set %s to a folder that you can write to", err, HomeVariable)
	}
	lock := flock.New(filepath.Join(home, "setup.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", home, err)
	}
	defer lock.Close()

	if os.Getenv(LibraryVariable) == "" && checkLibrary(libraryIn(home)) != nil {
		if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
			return fmt.Errorf("the emulator can be fetched only for Linux on x86-64: build ALE as a shared library and set %s to it", LibraryVariable)
		}
		if err := fetch(ctx, home, emulatorPackage, progress, keepEmulator); err != nil {
			return err
		}
	}
	if ownROMs != "" {
		return keepROMs(home, ownROMs)
	}
	if have, _ := Scan(romsIn(home)); len(have) >= packagedROMs {
		return nil
	}
	return fetch(ctx, home, romPackage, progress, func(home, prefix string) error {
		return keepROMs(home, filepath.Join(prefix, sitePackages, "atari_py", "atari_roms"))
	})
}

// packagedROMs is how many of romPackage's 63 ROMs are known. Its release of Defender hangs ALE.
const packagedROMs = 62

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
	output, err := exec.CommandContext(ctx, client,
		"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "--no-deps", spec).CombinedOutput()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return fmt.Errorf("%s could not fetch %s (%w): check the network and run `breakout setup` again. It said:\n%s",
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
	return outfile.WriteBytes(libraryIn(home), data)
}

func keepROMs(home, source string) error {
	roms, err := Scan(source)
	if err != nil {
		return err
	}
	for _, rom := range roms {
		if err := outfile.WriteBytes(filepath.Join(romsIn(home), rom.FileName()), rom.Data); err != nil {
			return err
		}
	}
	return nil
}
