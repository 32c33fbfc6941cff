package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// CondaClient finds a program that installs conda packages.
func CondaClient() (string, error) {
	// Shell integration often leaves only a function on PATH, and the program in a variable.
	for _, name := range []string{"micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("found none of micromamba, mamba and conda: install one, since what breakout fetches comes from conda-forge")
}

// noDefaults is a flag that only some clients have.
const noDefaults = "--no-default-packages"

// A condaPackage is one of conda-forge's, as it is built for a platform such as linux-64.
type condaPackage struct{ spec, platform string }

// fetch unpacks the package, without those that it depends on, and has keep take what it needs.
func (p condaPackage) fetch(ctx context.Context, home string, progress io.Writer, keep func(prefix string) error) error {
	client, err := CondaClient()
	if err != nil {
		return err
	}
	prefix := filepath.Join(home, "download")
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	defer os.RemoveAll(prefix)
	fmt.Fprintf(progress, "Fetching %s from conda-forge with %s\n", p.spec, filepath.Base(client))
	// The user's mirrors and proxies apply, but not what they want in every environment.
	args := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "--no-deps", "--no-pin", p.spec}
	if help, _ := exec.CommandContext(ctx, client, "create", "--help").Output(); bytes.Contains(help, []byte(noDefaults)) {
		args = append(args, noDefaults)
	}
	create := exec.CommandContext(ctx, client, args...)
	// The platform is ours even if the client is another's, as under Rosetta. Nothing in it is run, so any glibc will do.
	create.Env = append(os.Environ(), "CONDA_SUBDIR="+p.platform, "CONDA_OVERRIDE_GLIBC=2.28")
	create.WaitDelay = time.Second // its children may outlive it
	if output, err := create.CombinedOutput(); err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return fmt.Errorf("%s could not fetch %s (%w). It said:\n%s\nIf that names no cause, check the network and your .condarc. Then try again",
			filepath.Base(client), p.spec, err, strings.Join(lines[max(0, len(lines)-12):], "\n"))
	}
	return keep(prefix)
}

// asPublished finds the folder in the client's cache from which a prefix's one package was installed.
func asPublished(prefix string) (string, error) {
	records, _ := fs.Glob(os.DirFS(prefix), "conda-meta/*.json") // the pattern is sound
	if len(records) != 1 {
		return "", fmt.Errorf("it installed %d packages", len(records))
	}
	var record struct {
		Link struct{ Source string }
	}
	data, err := os.ReadFile(filepath.Join(prefix, records[0]))
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	return record.Link.Source, err
}
