package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/infile"
)

// A library is a shared library from conda-forge, which the program loads at run time.
type library struct {
	what      string
	name      string // of its file, without the ending
	dir       string // that it is kept under, within Home
	variable  string // that names the user's own instead
	setupFlag string // with which `breakout setup` fetches it

	spec       string // for any platform
	linuxSpec  string // the very build for linux-64
	linuxSum   string // the SHA-256 of its library
	inPackage  string // the folder that has the library
	hasHeaders bool   // which are kept too
	rewritten  bool   // the conda client writes the folder of its download into it, which changes its checksum
}

var emulator = library{
	what: "the emulator", name: "libale", dir: filepath.Join("ale", EmulatorVersion), variable: LibraryVariable,
	spec: "ale-py=" + EmulatorVersion + "=py39*_1", linuxSpec: "ale-py=" + EmulatorVersion + "=py39h9572895_1",
	linuxSum:   "6ba6244580edf47b1891def8e822345c1aea7254e282c5a7e8bb7e7c7c79b913",
	inPackage:  sitePackages + "/ale_py", // the package's other libale needs SDL
	hasHeaders: true,
}

// Later releases of ONNX Runtime need a newer libstdc++ than Debian 12's.
var onnxRuntime = library{
	what: "ONNX Runtime", name: "libonnxruntime", dir: filepath.Join("onnxruntime", ONNXRuntimeVersion), variable: ONNXRuntimeVariable, setupFlag: " --onnx",
	spec: "onnxruntime-cpp=" + ONNXRuntimeVersion + "=*_cpu", linuxSpec: "onnxruntime-cpp=" + ONNXRuntimeVersion + "=h641f3bf_0_cpu",
	linuxSum:  "b98e8d02d3db4b27c8cc4f073ec9f76142ef1808a5e0956b1c4c07639664c8dc",
	inPackage: "lib", rewritten: true,
}

// system is this one. Tests replace it.
var system = runtime.GOOS + "/" + runtime.GOARCH

const pinnedPlatform = "linux-64"

var platforms = map[string]string{"linux/amd64": pinnedPlatform, "linux/arm64": "linux-aarch64", "darwin/amd64": "osx-64", "darwin/arm64": "osx-arm64"}

func (l library) fileName() string {
	if strings.HasPrefix(system, "darwin/") {
		return l.name + ".dylib"
	}
	return l.name + ".so"
}

// The emulator searches three folders above its own for what it links to. At this depth that is home.
func (l library) in(home string) string { return filepath.Join(home, l.dir, "lib", l.fileName()) }

// sumFile keeps the checksum of a library that has no pinned one, as it was when it was fetched.
func (l library) sumFile(home string) string { return l.in(home) + ".sha256" }

func (l library) read(path string) (data []byte, sum string, err error) {
	data, err = infile.Read(path, "library", 256<<20)
	return data, fmt.Sprintf("%x", sha256.Sum256(data)), err
}

func (l library) check(home string) error {
	_, sum, err := l.read(l.in(home))
	want := []byte(l.linuxSum)
	if err == nil && platforms[system] != pinnedPlatform {
		want, _ = os.ReadFile(l.sumFile(home)) // without it, the library is another system's
	}
	if err == nil && sum != string(want) {
		return fmt.Errorf("%s at %s has the wrong checksum", l.what, l.in(home))
	}
	return err
}

// path finds the library. Loading a cut one would crash the process, so it is checked every time.
func (l library) path() (string, error) {
	if own := os.Getenv(l.variable); own != "" {
		if info, err := os.Stat(own); err != nil || !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is %s, which is not a file: point it at %s, or unset it", l.variable, own, l.fileName())
		}
		return filepath.Abs(own)
	}
	home, err := Home()
	if err != nil {
		return "", err
	}
	switch err := l.check(home); {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("%s is not installed in %s: run `breakout setup%s`", l.what, home, l.setupFlag)
	case err != nil:
		return "", fmt.Errorf("%w: run `breakout setup%s` to replace it", err, l.setupFlag)
	}
	return l.in(home), nil
}

func (l library) fetchIfMissing(ctx context.Context, home string, progress io.Writer) error {
	if os.Getenv(l.variable) != "" || l.check(home) == nil {
		return nil
	}
	p := condaPackage{l.spec, platforms[system]}
	switch p.platform {
	case "":
		return fmt.Errorf("conda-forge does not build %s for %s: build it yourself, and set %s to its %s", l.what, system, l.variable, l.fileName())
	case pinnedPlatform:
		p.spec = l.linuxSpec
	}
	return p.fetch(ctx, home, progress, func(prefix string) (err error) {
		if l.rewritten {
			if prefix, err = asPublished(prefix); err != nil {
				return fmt.Errorf("cannot find %s in the conda client's package cache: %w; update the client, or set %s", l.what, err, l.variable)
			}
		}
		return l.keep(home, prefix)
	})
}

func (l library) keep(home, prefix string) error {
	// It is copied, because the download may be a link into the client's cache.
	data, sum, err := l.read(filepath.Join(prefix, l.inPackage, l.fileName()))
	if err == nil && platforms[system] == pinnedPlatform && sum != l.linuxSum {
		err = errors.New("its library has the wrong checksum")
	}
	if err != nil {
		return fmt.Errorf("refusing the download of %s: %w; clear the conda client's package cache and try again", l.what, err)
	}
	dir := filepath.Join(home, l.dir)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "lib"), 0o777)); err != nil {
		return err
	}
	if l.hasHeaders {
		if err := os.CopyFS(filepath.Join(dir, "include"), os.DirFS(filepath.Join(prefix, "include"))); err != nil {
			return err
		}
	}
	if err := folder.WriteFile(l.sumFile(home), folder.Bytes([]byte(sum))); err != nil {
		return err
	}
	return folder.WriteFile(l.in(home), folder.Bytes(data))
}
