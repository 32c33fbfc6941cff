package ale_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/testkit"
)

func Example() {
	emulator, err := ale.Open("breakout")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer emulator.Close()
	fmt.Println(emulator.Actions(), emulator.Lives())
	for !emulator.GameOver() {
		if _, err := emulator.Act(1); err != nil {
			fmt.Println(err)
			return
		}
	}
	fmt.Println(emulator.Lives())
	// Output:
	// [NOOP FIRE RIGHT LEFT] 5
	// 0
}

// play sums up the screens, rewards and lives of some frames of a fixed play.
func play(t *testing.T, e *ale.Emulator, frames int) uint32 {
	sum, actions := crc32.NewIEEE(), len(e.Actions())
	for frame := range frames {
		reward := testkit.Must(e.Act(frame / 7 % actions))(t)
		fmt.Fprint(sum, reward, e.Lives(), e.GameOver())
		sum.Write(e.Screen().Pix)
	}
	return sum.Sum32()
}

func TestEveryInstalledGamePlaysAndResetsToItsStart(t *testing.T) {
	roms := testkit.Must(install.Scan(testkit.Must(install.ROMsDir())(t)))(t)
	games := slices.Sorted(maps.Keys(roms))
	if len(games) < 62 {
		t.Fatalf("%d games are installed, want 62", len(games))
	}
	if testing.Short() {
		games = games[:4]
	}
	for _, game := range games {
		t.Run(game, func(t *testing.T) {
			t.Parallel()
			e := testkit.Emulator(t, game)
			fresh := play(t, e, 200)
			testkit.Check(t, e.Reset())
			if play(t, e, 200) != fresh {
				t.Error("a game after Reset differs from the first")
			}
		})
	}
}

func TestTheShimsAssumptionsHoldInTheRealHeaders(t *testing.T) {
	include := filepath.Join(install.EmulatorDir(testkit.Must(install.Home())(t)), "include")
	output, err := exec.Command("c++", "-std=c++17", "-fsyntax-only", "-fno-access-control", "-w",
		"-I", include, "-I", filepath.Join(include, "ale"), "testdata/abi.cpp").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestAROMIsKnownByItsContent(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"Breakout.A26", "pong.bin"} {
		path := filepath.Join(dir, name)
		testkit.Check(t, os.WriteFile(path, testkit.Must(install.FindROM("", "breakout"))(t).Data, 0o600))
		e := testkit.Must(ale.Open("", ale.WithROM(path)))(t)
		if e.Game() != "breakout" || e.MD5() != "f34f08e5eb96e500e851a80be3277a56" {
			t.Errorf("%s opened as %s, %s", name, e.Game(), e.MD5())
		}
		e.Close()
	}
}

// ALE itself would exit, crash or hang on each of these.
func TestBadROMsAreRefused(t *testing.T) {
	for cause, data := range map[string][]byte{"is empty": {}, "not a ROM that ALE knows": make([]byte, 2048), "too large": make([]byte, 1<<20)} {
		path := filepath.Join(t.TempDir(), "breakout.bin")
		testkit.Check(t, os.WriteFile(path, data, 0o600))
		_, err := ale.Open("breakout", ale.WithROM(path))
		testkit.Refused(t, err, cause)
	}
	for path, cause := range map[string]string{t.TempDir(): "holds no ROM", "missing.bin": "no ROM at", os.DevNull: "device"} {
		_, err := ale.Open("", ale.WithROM(path))
		testkit.Refused(t, err, cause)
	}
}

func TestMisuseIsRefused(t *testing.T) {
	e := testkit.Emulator(t, "breakout")
	for _, action := range []int{-1, 4} {
		_, err := e.Act(action)
		testkit.Refused(t, err, "actions 0 to 3")
	}
	state := testkit.Must(e.MarshalBinary())(t)
	testkit.Refused(t, testkit.Emulator(t, "pong").UnmarshalBinary(state), "another game")
	state[len(state)-40] ^= 1
	testkit.Refused(t, e.UnmarshalBinary(state), "damaged")
	e.Close()
	_, err := e.Act(0)
	testkit.Refused(t, err, "closed")
	testkit.Refused(t, e.Reset(), "closed")
}

func FuzzSavedState(f *testing.F) {
	e := testkit.Emulator(f, "breakout")
	f.Add(testkit.Must(e.MarshalBinary())(f))
	f.Add([]byte("ale-state/1\n"))
	f.Fuzz(func(t *testing.T, state []byte) {
		if e.UnmarshalBinary(state) == nil && !bytes.Equal(testkit.Must(e.MarshalBinary())(t), state) {
			t.Error("an accepted state did not come back the same")
		}
	})
}
