package released

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/testkit"
)

var presets = []string{"appendix-f", "appendix-f-games", "algorithm-1", "strong"}

// A survey lists facts about a program. Each fact that held for the release must hold today.
var surveys = map[string]func(workspace) []string{
	"weights": presetWeights, "stored": storedFiles, "games": protocolGames,
}

func TestWhatHeldForEachReleaseStillHolds(t *testing.T) {
	for _, release := range []string{"48e82b6", "634dab1"} {
		for name, survey := range surveys {
			t.Run(release+"/"+name, func(t *testing.T) {
				t.Parallel()
				facts := survey(withReleasedFiles(t, release, today(t)))
				for fact := range strings.Lines(string(testkit.Read(t, pinned(release, name+".txt")))) {
					if fact = strings.TrimSpace(fact); !slices.Contains(facts, fact) {
						t.Errorf("this does not hold: %s", fact)
					}
				}
			})
		}
	}
}

// A report refuses two tables that give one run unlike results.
func TestThePublishedRunsScoreAsTheReleasesDid(t *testing.T) {
	w := withReleasedFiles(t, "48e82b6", today(t))
	testkit.Check(t, os.Symlink(testkit.Must(filepath.Abs("../../results/appendix-f"))(t), filepath.Join(w.dir, "today")))
	w.run("report published today")
}

func (w workspace) hashes(files ...string) (facts []string) {
	for _, file := range files {
		facts = append(facts, fmt.Sprintf("%s %x", file, sha256.Sum256(w.withoutTargets(w.read(file)))))
	}
	return facts
}

// withoutTargets takes out of a categorical model the metadata that the releases did not write.
func (w workspace) withoutTargets(file []byte) []byte {
	model, err := modelfile.Read(bytes.NewReader(file), int64(len(file)))
	if err != nil || model.Shape.Head != nn.CategoricalHead {
		return file
	}
	var without bytes.Buffer
	model.Targets = nil
	testkit.Check(w.t, model.Write(&without))
	return without.Bytes()
}

// The sketches stand for the online weights, which an averaged model would hide.
func (w workspace) runHashes(run string) []string {
	return w.hashes(run+"/model.safetensors", run+"/sketches.f32", run+"/games.csv")
}

// presetWeights trains each preset's released config, with its periods cut short.
func presetWeights(w workspace) (facts []string) {
	shorter := map[string]string{
		"appendix-f":       "--episode-steps 200 --stop-after 600",
		"appendix-f-games": "--stop-after 500",
		"algorithm-1":      "--episode-steps 200 --update-period-steps 200 --updates-per-period 20 --stop-after 600",
		"strong":           "--episode-steps 100 --update-period-steps 8 --stop-after 800",
	}
	for _, preset := range presets {
		w.run(fmt.Sprintf("train --config %s.toml --out %[1]s --warmup-steps 200 --target-period-steps 200 %s", preset, shorter[preset]))
		facts = append(facts, w.runHashes(preset)...)
	}
	// The releases averaged untrained weights into this model.
	return slices.DeleteFunc(facts, func(fact string) bool { return strings.HasPrefix(fact, "strong/model") })
}

// storedFiles goes on from each kind of file that the release wrote.
func storedFiles(w workspace) []string {
	w.run("train --resume paused")
	w.run("train --config paused/config.toml --out again")
	w.run("report finished paused --out runs.html")
	w.run("report table")
	facts := slices.Concat(w.runHashes("paused"), w.runHashes("again"))
	facts = append(facts, w.values("train --resume paused", "steps", "games", "test.steps", "test.actions")...)
	facts = append(facts, w.values("train --resume finished", "steps", "seconds", "test.steps", "test.actions", "best.steps")...)
	facts = append(facts, w.values("eval finished/best.safetensors --protocol nature --games 12", "scores")...)
	facts = append(facts, w.values("sweep sweep.toml --out table --seeds 2", "finished", "skipped")...)
	facts = append(facts, w.values("sweep appendix-f --out published --dry-run", "commands")...)
	for _, model := range testkit.Must(filepath.Glob(filepath.Join(w.dir, "table/*/model.safetensors")))(w.t) {
		facts = append(facts, w.hashes(strings.TrimPrefix(model, w.dir+"/"))...)
	}
	return facts
}

func protocolGames(w workspace) (facts []string) {
	for _, protocol := range []string{"paper", "nature", "sticky"} {
		trace := protocol + ".jsonl"
		facts = append(facts, w.values(fmt.Sprintf("eval paused/model.safetensors --protocol %s --games 4 --seed 3 --trace %s", protocol, trace), "scores", "steps")...)
		facts = append(facts, w.hashes(trace)...)
	}
	return facts
}

func (w workspace) answer(command string) (answer any) {
	testkit.Check(w.t, json.Unmarshal([]byte(w.run(command+" --json")), &answer))
	return answer
}

// values gives some fields of a command's JSON, and a hash in place of a long one.
func (w workspace) values(command string, paths ...string) (facts []string) {
	answer := w.answer(command)
	for _, path := range paths {
		value := answer
		for key := range strings.SplitSeq(path, ".") {
			object, _ := value.(map[string]any)
			value = object[key]
		}
		text := fmt.Sprint(value)
		if len(text) > 64 {
			text = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
		}
		facts = append(facts, fmt.Sprintf("%s: %s %s", command, path, text))
	}
	return facts
}

func TestPin(t *testing.T) {
	if *pin == "" {
		t.Skip("it writes testdata, when -pin names a released program")
	}
	testkit.Check(t, os.MkdirAll(pinned(*pinRelease, ""), 0o777))
	if _, err := os.Stat(pinned(*pinRelease, "files.zip")); err != nil {
		pinFiles(workspace{t, *pin, t.TempDir()})
	}
	for name, survey := range surveys {
		facts := slices.Compact(slices.Sorted(slices.Values(survey(withReleasedFiles(t, *pinRelease, *pin)))))
		testkit.Check(t, os.WriteFile(pinned(*pinRelease, name+".txt"), []byte(strings.Join(facts, "\n")+"\n"), 0o666))
	}
}

func pinFiles(w workspace) {
	t := w.t
	write := func(name string, data []byte) {
		testkit.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o777))
		testkit.Check(t, os.WriteFile(filepath.Join(w.dir, name), data, 0o666))
	}
	for _, preset := range presets {
		w.run("train --stop-after 0 --out scratch/" + preset + " --preset " + preset)
		write(preset+".toml", w.read("scratch/"+preset+"/config.toml"))
	}
	const tiny = "--buffer-size 40 --batch-size 8 --episodes 5 --episode-steps 90 --target-period-steps 80 --test-games 8 --test-protocol nature "
	w.run("train --out paused --head categorical --head-width 2 --sticky 0.25 --return-steps 2 --retry-share 0.5 --priority-exponent 0.5 --average-copies 3 --stop-after 251 " + tiny)
	w.run("train --out finished --head duelling --head-width 2 --eval-period-episodes 2 --eval-games 1 " + tiny +
		"--update-period-steps 500 --target-period-steps 500") // no update, so that its moments compress

	write("sweep.toml", []byte("format = 1\nhead_width = 2\nbatch_size = 4\nepisodes = 4\nepisode_steps = 30\ntest_games = 1\n\n"+
		"[[grid]]\nname = \"figure4\"\nbuffer_size = [20, 30]\n"))
	w.run("sweep sweep.toml --out scratch/table")
	for _, table := range []string{"runs.csv", "curves.csv", "scores.csv"} {
		write("table/"+table, w.read("scratch/table/"+table))
	}
	write("published/runs.csv", testkit.Read(t, "../../results/appendix-f/runs.csv"))
	testkit.Check(t, os.RemoveAll(filepath.Join(w.dir, "scratch")))

	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	testkit.Check(t, archive.AddFS(os.DirFS(w.dir)))
	testkit.Check(t, archive.Close())
	testkit.Check(t, os.WriteFile(pinned(*pinRelease, "files.zip"), file.Bytes(), 0o666))
}
