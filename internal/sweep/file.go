// Package sweep trains a grid of runs, on this machine or on Slurm, and records each in runs.csv.
package sweep

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/settings"
)

// MaxRuns is the most runs in one sweep.
const MaxRuns = 10_000

//go:embed builtin/*.toml
var builtIn embed.FS

// BuiltIn lists the sweeps that need no file.
func BuiltIn() (names []string) {
	files, _ := builtIn.ReadDir("builtin") // it is embedded
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".toml"))
	}
	slices.Sort(names)
	return names
}

// Sweep is a sweep file, with its grids spelt out.
type Sweep struct {
	Name   string // the built-in one's, or the file's absolute path
	Seeds  int    // for every point; 0 leaves each with the count that the file gives it
	source []byte
	points []point
}

type point struct {
	grid   string
	seeds  int
	values config.Values
}

// Load reads a built-in sweep or a sweep file.
func Load(name string) (*Sweep, error) {
	if known, err := settings.Choose("sweep", name, BuiltIn()); err == nil {
		data, _ := builtIn.ReadFile("builtin/" + known + ".toml") // it was just listed
		s, _ := parse(data)                                       // a test holds each to that
		s.Name = known
		return s, nil
	}
	data, err := infile.Read(name, "sweep", config.MaxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no sweep %s: name %s or a TOML file", name, strings.Join(BuiltIn(), ", "))
	}
	if err != nil {
		return nil, err
	}
	s, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s.Name, err = filepath.Abs(name)
	return s, err
}

// take removes a key from a table, however it is spelt.
func take(table map[string]any, key string) (value any) {
	for _, spelt := range slices.Sorted(maps.Keys(table)) {
		if settings.Fold(spelt) == key {
			value = table[spelt]
			delete(table, spelt)
			return value
		}
	}
	return nil
}

func parse(data []byte) (*Sweep, error) {
	top, err := config.ParseTable(data)
	if err != nil {
		return nil, err
	}
	s := &Sweep{source: data}
	var grids []any
	switch found := take(top, "grid").(type) {
	case nil:
		grids = []any{map[string]any{}}
	case []any:
		grids = found
	default:
		grids = []any{found}
	}
	common, err := expand(top, point{grid: "run", seeds: 1})
	if err != nil {
		return nil, err
	}
	for _, grid := range grids {
		table, ok := grid.(map[string]any)
		if !ok {
			return nil, errors.New("grid must be a section: write [[grid]] on a line of its own")
		}
		if take(table, "format") != nil {
			return nil, errors.New("format is below a [[grid]] line, and so in that grid: it is for the whole sweep, so move it above the first")
		}
		points, err := expand(table, common[0])
		if err != nil {
			return nil, err
		}
		if len(s.points)+len(common)*len(points) > MaxRuns {
			return nil, errTooManyRuns
		}
		for _, c := range common {
			for _, p := range points {
				s.points = append(s.points, point{p.grid, p.seeds, config.Merge(c.values, p.values)})
			}
		}
	}
	if len(s.points) == 0 {
		return nil, errors.New("its list of grids is empty: add a [[grid]] section")
	}
	return s, nil
}

var (
	errTooManyRuns = fmt.Errorf("the sweep has more than %d runs: split it", MaxRuns)
	gridName       = regexp.MustCompile(`^\w[\w.-]{0,39}$`)
)

// expand returns every combination of a table's lists or, if it is paired, their first values,
// then their second values, and so on. The grid's name and count of seeds default to those of outer.
func expand(table map[string]any, outer point) (points []point, err error) {
	name, seeds := outer.grid, outer.seeds
	if given := take(table, "seeds"); given != nil {
		if seeds, err = settings.Count(fmt.Sprint(given)); err != nil || seeds < 1 || seeds > MaxRuns {
			return nil, fmt.Errorf("seeds is %.40v: it must be a count from 1 to %d", given, MaxRuns)
		}
	}
	if given := take(table, "name"); given != nil {
		name = fmt.Sprint(given)
		if !gridName.MatchString(name) {
			return nil, fmt.Errorf("the grid name %.64q becomes part of folder names: use up to 40 letters, digits, dots and dashes", name)
		}
	}
	paired := false
	if given := take(table, "paired"); given != nil {
		if paired, err = strconv.ParseBool(fmt.Sprint(given)); err != nil {
			return nil, fmt.Errorf("paired is %.40v: it must be true or false", given)
		}
	}
	keys := slices.Sorted(maps.Keys(table))
	count := 0
	for _, key := range keys {
		list, isList := table[key].([]any)
		switch {
		case !isList:
		case len(list) == 0:
			return nil, fmt.Errorf("%.64s is an empty list: give it a value", key)
		case paired && count > 0 && len(list) != count:
			return nil, fmt.Errorf("%.64s has %d values, and the list it is paired with has %d", key, len(list), count)
		case paired:
			count = len(list)
		default:
			count = max(count, 1) * len(list)
			if count > MaxRuns {
				return nil, errTooManyRuns
			}
		}
	}
	for i := range max(count, 1) {
		single := maps.Clone(table)
		rest := i
		for _, key := range slices.Backward(keys) {
			if list, isList := table[key].([]any); isList {
				single[key] = list[rest%len(list)]
				if !paired {
					rest /= len(list)
				}
			}
		}
		values, err := config.FromTable(single)
		if err != nil {
			return nil, err
		}
		points = append(points, point{name, seeds, values})
	}
	return points, nil
}

func (s *Sweep) seedsOf(p point) int { return cmp.Or(s.Seeds, p.seeds) }
