package install_test

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/testkit"
)

func rom(t testing.TB, game string) []byte { return testkit.Must(install.FindROM("", game))(t).Data }

func zipped(t testing.TB, files map[string][]byte) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, data := range files {
		testkit.Must(testkit.Must(archive.Create(name))(t).Write(data))(t)
	}
	testkit.Check(t, archive.Close())
	return file.Bytes()
}

func TestROMsAreFoundByContentInFoldersAndZips(t *testing.T) {
	archive := testkit.File(t, "Roms (1).ZIP", zipped(t, map[string][]byte{
		"ROMS/Breakout (1978).bin": rom(t, "breakout"), "../breakout.bin": rom(t, "pong"),
		"__MACOSX/._breakout.bin": {0, 5}, "large.bin": make([]byte, 1<<20),
	}))
	for _, source := range []string{archive, filepath.Dir(archive)} {
		for game, want := range map[string]string{"": "breakout", "Pong": "pong"} {
			if got := testkit.Must(install.FindROM(source, game))(t); got.Game != want || !bytes.Equal(got.Data, rom(t, want)) {
				t.Errorf("%q in %s is %s", game, source, got.Game)
			}
		}
		_, err := install.FindROM(source, "seaquest")
		testkit.Refused(t, err, "holds breakout, pong, not seaquest")
	}
}

func TestTheROMsVariableReplacesTheInstalledFolder(t *testing.T) {
	t.Setenv(install.ROMsVariable, filepath.Dir(testkit.File(t, "tennis.a26", rom(t, "pong"))))
	testkit.Must(install.FindROM("", "pong"))(t)
	_, err := install.FindROM("", "breakout")
	testkit.Refused(t, err, install.ROMsVariable)
}

// withClient makes an empty home, and puts a script in the place of the conda client.
func withClient(t *testing.T, script string) {
	testkit.OnPath(t, "micromamba", `[ "$2" != --help ] || exec echo --no-default-packages`+"\n"+script)
	t.Setenv(install.HomeVariable, t.TempDir())
}

func TestSetupRefusesAnEmulatorWithAnotherChecksum(t *testing.T) {
	withClient(t, `dir=$4/lib/python3.9/site-packages/ale_py; mkdir -p "$dir"; echo other >"$dir/libale.so"`)
	testkit.Refused(t, install.Setup(t.Context(), "", io.Discard), "wrong checksum")
	_, err := install.Library()
	testkit.Refused(t, err, "not installed", "breakout setup")
}

func TestSetupFetchesEachSystemsOwnEmulatorAndTheSameROMs(t *testing.T) {
	roms := testkit.Must(install.ROMsDir())(t)
	for system, want := range map[string]string{"linux/arm64": "linux-aarch64 libale.so", "darwin/arm64": "osx-arm64 libale.dylib"} {
		install.PretendSystem(t, system)
		withClient(t, `site=$4/lib/python3.9/site-packages; mkdir -p "$4/include" "$site/ale_py" "$site/atari_py"
			for name in libale.so libale.dylib; do printf '%s %s' "$CONDA_SUBDIR" $name >"$site/ale_py/$name"; done
			[ "$CONDA_SUBDIR" != linux-64 ] || cp -R '`+roms+`' "$site/atari_py/atari_roms"`)
		testkit.Check(t, install.Setup(t.Context(), "", io.Discard))
		library := testkit.Must(install.Library())(t)
		if got := string(testkit.Read(t, library)); got != want || len(rom(t, "pong")) == 0 {
			t.Errorf("%s got %s", system, got)
		}
		testkit.Check(t, os.Truncate(library, 3))
		_, err := install.Library()
		testkit.Refused(t, err, "checksum", "breakout setup")
	}
	install.PretendSystem(t, "linux/riscv64")
	testkit.Refused(t, install.Setup(t.Context(), "", io.Discard), "build it yourself", install.LibraryVariable)
}

func TestSetupPassesOnWhatTheClientSaid(t *testing.T) {
	withClient(t, "echo no route; exit 1")
	testkit.Refused(t, install.Setup(t.Context(), "", io.Discard), "no route", "check the network")
}

func TestSetupFetchesNothingTwiceAndNoticesDamage(t *testing.T) {
	installed := testkit.Must(install.Home())(t)
	withClient(t, "exit 1")
	home := testkit.Must(install.Home())(t)
	for _, dir := range []string{"roms", "ale"} {
		testkit.Check(t, os.CopyFS(filepath.Join(home, dir), os.DirFS(filepath.Join(installed, dir))))
	}
	testkit.Check(t, install.Setup(t.Context(), "", io.Discard))
	testkit.Check(t, os.Truncate(testkit.Must(install.Library())(t), 5000))
	_, err := install.Library()
	testkit.Refused(t, err, "checksum", "breakout setup")
}

func TestSetupIgnoresWhatTheUserWantsInEveryEnvironment(t *testing.T) {
	withClient(t, `echo "$@"; exit 1`)
	testkit.Refused(t, install.Setup(t.Context(), "", io.Discard), "--no-pin", "--no-default-packages")
}

func TestTheUsersROMsStayAndWhatTheyReplaceIsKept(t *testing.T) {
	installed, fetched := testkit.Must(install.Home())(t), testkit.Must(install.FindROM("", "amidar"))(t)
	withClient(t, `dir=$4/lib/python3.9/site-packages/atari_py; mkdir -p "$dir"; cp -R '`+installed+`/roms' "$dir/atari_roms"`)
	home := testkit.Must(install.Home())(t)
	testkit.Check(t, os.CopyFS(filepath.Join(home, "ale"), os.DirFS(filepath.Join(installed, "ale"))))
	own := []byte("the user's release")
	install.Pretend(t, fmt.Sprintf("%x", md5.Sum(own)), "amidar")
	both := testkit.File(t, "both.zip", zipped(t, map[string][]byte{"a": own, "b": fetched.Data}))

	for _, source := range []string{testkit.File(t, "first", fetched.Data), both, ""} {
		testkit.Check(t, install.Setup(t.Context(), source, io.Discard))
	}
	if !bytes.Equal(rom(t, "amidar"), own) || len(rom(t, "pong")) == 0 || !bytes.Equal(testkit.Read(t, install.InstalledRelease(fetched.MD5)), fetched.Data) {
		t.Errorf("Amidar is %.20q", rom(t, "amidar"))
	}
}

func TestAnArchiveThatIsNoZipMustBeUnpacked(t *testing.T) {
	packed := testkit.File(t, "roms.tar.gz", append([]byte{0x1f, 0x8b}, make([]byte, 1<<20)...))
	for _, source := range []string{
		packed, filepath.Dir(packed), testkit.File(t, "download", []byte("Rar!")), testkit.File(t, "a.zip", zipped(t, map[string][]byte{"ROMS.zip": {1}})),
	} {
		_, err := install.Scan(source)
		testkit.Refused(t, err, "unpack it first")
	}
}

func FuzzScan(f *testing.F) {
	f.Add(zipped(f, map[string][]byte{"a/b.bin": rom(f, "breakout")}))
	f.Add([]byte("PK\x03\x04"))
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, data []byte) {
		testkit.Check(t, os.WriteFile(path, data, 0o600))
		roms, _ := install.Scan(path)
		for game, found := range roms {
			if found.MD5 != fmt.Sprintf("%x", md5.Sum(found.Data)) || found.Game != game {
				t.Errorf("the ROM of %s does not have its checksum", game)
			}
		}
	})
}
