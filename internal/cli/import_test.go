package cli_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

// stableBaselinesParts are the files in that library's zip.
func stableBaselinesParts(t testing.TB, actions int) map[string][]byte {
	shape := nn.Shape{Head: nn.LinearHead, Actions: actions, Layers: 1, Width: 8}
	policy := testkit.TorchParts(testkit.Renamed(shape, testkit.StableBaselinesLayers), shape.InitialWeights(rand.New(rand.NewPCG(1, 1))))
	return map[string][]byte{"policy.pth": testkit.Zip(t, policy)}
}

func stableBaselinesFile(t *testing.T, actions int) string {
	return testkit.File(t, "dqn.zip", testkit.Zip(t, stableBaselinesParts(t, actions)))
}

// baselines is the script command `baselines ACTIONS PATH`, which writes such a zip, or its policy.pth.
func baselines(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		parts, path := stableBaselinesParts(t, testkit.Must(strconv.Atoi(args[0]))(t)), ts.MkAbs(args[1])
		data, unpacked := parts[filepath.Base(path)]
		if !unpacked {
			data = testkit.Zip(t, parts)
		}
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		ts.Check(os.WriteFile(path, data, 0o600))
	}
}

func TestAnotherLibrarysModelPlaysAsItsExportDoesAndIsNamedByItsChecksum(t *testing.T) {
	for actions, flags := range map[int][]string{4: nil, 6: {"--game", "pong"}, 18: {"--full-actions"}} {
		theirs, ours := stableBaselinesFile(t, actions), filepath.Join(t.TempDir(), "ours.safetensors")
		if said, err := breakout(t, "eval", theirs, "--games", "1", "--max-frames", "80").CombinedOutput(); flags != nil && (err == nil || !bytes.Contains(said, []byte(flags[0]))) {
			t.Errorf("without %s: %v\n%s", flags[0], err, said)
		}
		answer(t, slices.Concat([]string{"export", theirs, "--out", ours, "--game", "breakout"}, flags[:len(flags)/2*2])...)
		compared := answer(t, slices.Concat([]string{"compare", theirs, ours, "--games", "2", "--max-frames", "600"}, flags)...)["agents"].([]any)
		first, second := compared[0].(map[string]any), compared[1].(map[string]any)
		if !reflect.DeepEqual(first["actions"], second["actions"]) || len(first["actions"].(map[string]any)) != actions ||
			first["model_sha256"] != fmt.Sprintf("%x", sha256.Sum256(testkit.Read(t, theirs))) {
			t.Errorf("got %v", compared)
		}
	}
}

func TestARunFromAnotherLibrarysModelResumesExactlyWithThatFileGone(t *testing.T) {
	source, dir := stableBaselinesFile(t, 4), t.TempDir()
	train := func(name string, more ...string) {
		answer(t, slices.Concat([]string{"train", "--init", source, "--out", filepath.Join(dir, name)}, quick,
			strings.Fields("--serve agent --snapshot-period-episodes 1"), more)...)
	}
	train("straight")
	train("paused", "--stop-after", "70")
	testkit.Check(t, os.Remove(source))
	answer(t, "train", "--resume", filepath.Join(dir, "paused"))
	seen := map[string]bool{}
	for _, name := range []string{"init", "snapshots/step-0000000060", "snapshots/step-0000000120", "snapshots/step-0000000180", "model"} {
		want := testkit.Read(t, dir, "straight", name+".safetensors")
		seen[string(want)] = true
		if !bytes.Equal(testkit.Read(t, dir, "paused", name+".safetensors"), want) {
			t.Errorf("%s differs", name)
		}
	}
	if len(seen) != 4 {
		t.Errorf("there are %d different models, and only the last snapshot should equal another", len(seen))
	}
}
