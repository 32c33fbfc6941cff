package sweep

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
)

// Job is one run of a sweep.
type Job struct {
	Number int // its place in the whole sweep, from 1
	Grid   string
	Config config.Config
	varied []string // key=value for the settings that tell it from the sweep's other points
}

// Jobs lists the runs seed by seed, so that a sweep cut short still covers every point.
// The overrides apply to every run; a seed among them is the first seed.
func (s *Sweep) Jobs(overrides config.Values) ([]Job, error) {
	runs, mostSeeds := 0, 0
	for _, p := range s.points {
		runs += s.seedsOf(p)
		mostSeeds = max(mostSeeds, s.seedsOf(p))
	}
	if runs > MaxRuns {
		return nil, errTooManyRuns
	}
	configs := make([]config.Config, len(s.points))
	for i, p := range s.points {
		var err error
		if configs[i], err = config.Build(config.Merge(p.values, overrides)); err != nil {
			return nil, err
		}
	}
	var jobs []Job
	varied := config.Differences(configs)
	seen := map[config.Config]bool{}
	for seed := range mostSeeds {
		for i, c := range configs {
			if seed >= s.seedsOf(s.points[i]) {
				continue
			}
			c.Seed += seed
			if c.Seed < 0 {
				return nil, fmt.Errorf("seed is too large to count %d seeds from", mostSeeds)
			}
			if !seen[c] {
				seen[c] = true
				jobs = append(jobs, Job{len(jobs) + 1, s.points[i].grid, c, varied[i]})
			}
		}
	}
	return jobs, nil
}

// Cancelled lists the overrides that would take away a difference between the sweep's points.
func (s *Sweep) Cancelled(overrides config.Values) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		if slices.ContainsFunc(s.points, func(p point) bool { return p.values[key] != s.points[0].values[key] }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// GameNames lists the games as the file spells them.
func (s *Sweep) GameNames() (names []string) {
	for _, p := range s.points {
		if name := p.values["game"]; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Pending keeps the jobs that are not yet in dir's runs.csv. It refuses a table whose runs played
// another release of their game than these would.
func Pending(jobs []Job, dir, rom string) ([]Job, error) {
	rows, err := ledger.ReadPath(dir)
	recorded, romOf := map[config.Config]bool{}, map[string]string{}
	for _, row := range rows {
		recorded[row.Config] = true
		romOf[row.Config.Game] = cmp.Or(row.ROM, romOf[row.Config.Game])
	}
	for _, job := range jobs {
		game := job.Config.Game
		if md5 := romOf[game]; md5 != "" {
			if found, err := install.FindROM(rom, game); err == nil && found.MD5 != md5 { // a run explains an error
				return nil, fmt.Errorf("the runs in %s played the ROM of %s with MD5 %s, and these would play %s: pass the first with --rom, or choose another --out", dir, game, md5, found.MD5)
			}
			delete(romOf, game)
		}
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(job Job) bool { return recorded[job.Config] }), err
}

// Shard keeps the jobs of one shard, counted from 1.
func Shard(jobs []Job, shard, shards int) []Job {
	return slices.DeleteFunc(slices.Clone(jobs), func(job Job) bool { return (job.Number-1)%shards != shard-1 })
}

// changes lists key=value for each setting but the seed that is not at its default.
func (j Job) changes() (all []string) {
	defaults := config.Default().Values()
	for _, f := range j.Config.Fields() {
		if f.Key != "seed" && f.String() != defaults[f.Key] {
			all = append(all, f.Key+"="+f.String())
		}
	}
	return all
}

// Name is the run's folder. Unlike settings never share one.
func (j Job) Name() string {
	name := strings.Join(append([]string{j.Grid}, j.changes()...), "-")
	if len(name) > 80 {
		sum := sha256.Sum256([]byte(name))
		name = strings.Join(append([]string{j.Grid}, j.varied...), "-")
		name = fmt.Sprintf("%.64s-%x", name, sum[:6])
	}
	return fmt.Sprintf("%s-seed%d", name, j.Config.Seed)
}

// Command is the shell command that trains the job, or goes on with it.
func (j Job) Command(o Options) string {
	path := filepath.Join(o.Dir, j.Name())
	words := []string{"breakout", "train", "--resume", path}
	if !rundir.IsRun(path) {
		words = []string{"breakout", "train", "--out", path, "--seed", fmt.Sprint(j.Config.Seed)}
		for _, change := range j.changes() {
			words = append(words, flag(change)...)
		}
	}
	return shellescape.QuoteCommand(append(words, o.machineFlags()...))
}

// Flags ask `breakout sweep` for the same runs again.
func (s *Sweep) Flags(overrides config.Values, o Options) (words []string) {
	if s.Seeds > 0 {
		words = append(words, "--seeds", fmt.Sprint(s.Seeds))
	}
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		words = append(words, flag(key+"="+overrides[key])...)
	}
	return append(words, o.machineFlags()...)
}

func flag(change string) []string {
	key, value, _ := strings.Cut(change, "=")
	return []string{"--" + strings.ReplaceAll(key, "_", "-"), value}
}

func (o Options) machineFlags() []string {
	var words []string
	if o.Threads > 0 {
		words = append(words, "--threads", fmt.Sprint(o.Threads))
	}
	if o.ROM != "" {
		words = append(words, "--rom", o.ROM)
	}
	return words
}
