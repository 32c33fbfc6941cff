package released

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

var presets = []string{"appendix-f", "appendix-f-games", "algorithm-1", "strong"}

// A survey lists facts about a program. Each fact that held for the release must hold today.
var surveys = map[string]func(workspace) []string{
	"weights": presetWeights, "stored": storedFiles, "games": protocolGames, "flags": flags, "json": jsonFields,
}

func TestWhatHeldForTheReleaseStillHolds(t *testing.T) {
	for name, survey := range surveys {
		t.Run(name, func(t *testing.T) {
			facts := survey(withReleasedFiles(t, today(t)))
			for fact := range strings.Lines(string(testkit.Read(t, pinned(name+".txt")))) {
				if fact = strings.TrimSpace(fact); !slices.Contains(facts, fact) {
					t.Errorf("this does not hold: %s", fact)
				}
			}
		})
	}
}

// A report refuses two tables that give one run unlike results.
func TestThePublishedRunsScoreAsTheReleasesDid(t *testing.T) {
	w := withReleasedFiles(t, today(t))
	testkit.Check(t, os.Symlink(testkit.Must(filepath.Abs("../../results/appendix-f"))(t), filepath.Join(w.dir, "today")))
	w.run("report published today")
}

func (w workspace) hashes(files ...string) (facts []string) {
	for _, file := range files {
		facts = append(facts, fmt.Sprintf("%s %x", file, sha256.Sum256(w.read(file))))
	}
	return facts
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
		"strong":           "--episode-steps 100 --stop-after 800",
	}
	for _, preset := range presets {
		w.run(fmt.Sprintf("train --config %s.toml --out %[1]s --warmup-steps 200 --target-period-steps 200 %s", preset, shorter[preset]))
		facts = append(facts, w.runHashes(preset)...)
	}
	return facts
}

// storedFiles goes on from each kind of file that the release wrote.
func storedFiles(w workspace) []string {
	w.run("train --resume paused")
	w.run("train --config paused/config.toml --out again")
	w.run("report finished paused --out runs.html")
	w.run("report table")
	facts := slices.Concat(w.runHashes("paused"), w.runHashes("again"))
	facts = append(facts, w.values("train --resume paused", "steps", "games", "test.scores")...)
	facts = append(facts, w.values("train --resume finished", "steps", "seconds", "test.scores", "best.steps")...)
	facts = append(facts, w.values("sweep sweep.toml --out table --seeds 2", "finished", "skipped")...)
	facts = append(facts, w.values("sweep appendix-f --out published --dry-run", "commands")...)
	for _, model := range testkit.Must(filepath.Glob(filepath.Join(w.dir, "table/*/model.safetensors")))(w.t) {
		facts = append(facts, w.hashes(strings.TrimPrefix(model, w.dir+"/"))...)
	}
	return facts
}

func protocolGames(w workspace) (facts []string) {
	for _, protocol := range []string{"paper", "nature", "sticky"} {
		for name, player := range map[string]string{"model": "paused/model.safetensors", "random": "--policy random"} {
			trace := protocol + "-" + name + ".jsonl"
			facts = append(facts, w.values(fmt.Sprintf("eval %s --protocol %s --games 2 --seed 3 --trace %s", player, protocol, trace), "scores", "ci95", "steps")...)
			facts = append(facts, w.hashes(trace)...)
		}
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

var flagInHelp = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+).*?(\(default [^)]*\))?$`)

func flags(w workspace) (facts []string) {
	for command := range strings.FieldsSeq("setup train eval watch record report sweep theory doctor version") {
		for _, match := range flagInHelp.FindAllStringSubmatch(w.run(command+" --help"), -1) {
			facts = append(facts, command+" "+match[1])
			if match[2] != "" && match[1] != "--threads" { // that default is the machine's
				facts = append(facts, command+" "+match[1]+" "+match[2])
			}
		}
	}
	return facts
}

func jsonFields(w workspace) (facts []string) {
	for _, command := range []string{
		"setup", "doctor", "version", "train --resume finished", "eval --games 2 --max-frames 100", "record --out game.gif --max-frames 8",
		"report published", "sweep sweep.toml --out table", "sweep appendix-f --out published --dry-run", "theory --out theory --seeds 2",
	} {
		facts = append(facts, fieldTypes(command+": ", w.answer(command))...)
	}
	return facts
}

func fieldTypes(path string, value any) (facts []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			facts = append(facts, fieldTypes(path+"."+key, field)...)
		}
	case []any:
		facts = []string{path + " list"}
		for _, element := range value {
			facts = append(facts, fieldTypes(path+"[]", element)...)
		}
	default:
		facts = []string{fmt.Sprintf("%s %T", path, value)}
	}
	return facts
}

func TestPin(t *testing.T) {
	if *pin == "" {
		t.Skip("it writes testdata, when -pin names a released program")
	}
	testkit.Check(t, os.MkdirAll(pinned(""), 0o777))
	pinFiles(workspace{t, *pin, t.TempDir()})
	for name, survey := range surveys {
		facts := slices.Compact(slices.Sorted(slices.Values(survey(withReleasedFiles(t, *pin)))))
		testkit.Check(t, os.WriteFile(pinned(name+".txt"), []byte(strings.Join(facts, "\n")+"\n"), 0o666))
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
	const tiny = "--buffer-size 40 --batch-size 8 --episodes 5 --episode-steps 90 --target-period-steps 80 --test-games 2 --test-protocol nature "
	w.run("train --out paused --head-width 2 --sticky 0.25 --return-steps 2 --stop-after 251 " + tiny)
	w.run("train --out finished --head duelling --head-width 2 --eval-period-episodes 2 --eval-games 1 " + tiny +
		"--update-period-steps 500 --target-period-steps 500") // no update, so that its moments compress

	write("sweep.toml", []byte("format = 1\nhead_width = 2\nbatch_size = 4\nepisodes = 4\nepisode_steps = 30\ntest_games = 1\n\n"+
		"[[grid]]\nname = \"figure4\"\nbuffer_size = [20, 30]\n"))
	w.run("sweep sweep.toml --out scratch/table")
	write("table/runs.csv", w.read("scratch/table/runs.csv"))
	write("published/runs.csv", testkit.Read(t, "../../results/appendix-f/runs.csv"))
	testkit.Check(t, os.RemoveAll(filepath.Join(w.dir, "scratch")))

	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	testkit.Check(t, archive.AddFS(os.DirFS(w.dir)))
	testkit.Check(t, archive.Close())
	testkit.Check(t, os.WriteFile(pinned("files.zip"), file.Bytes(), 0o666))
}
