// Package contest scores many models under one protocol, on all the cores.
package contest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/rundir"
)

// An Entry is a model that is to play.
type Entry struct {
	Name   string // as for lineup.Open
	Method string // that the user has put it in, if any
	Sweep  string // that it is a run of, if any
	Of     string // for a snapshot, its run's Name
}

// Entries is what the user's arguments stand for.
type Entries struct {
	All      []Entry
	Warnings []string
}

// Names lists the entries' names.
func (e *Entries) Names() (names []string) {
	for _, entry := range e.All {
		names = append(names, entry.Name)
	}
	return names
}

// HasMethods reports whether any of the entries is in a method, by its sweep or by a name.
func (e *Entries) HasMethods() bool {
	return slices.ContainsFunc(e.All, func(entry Entry) bool { return entry.Method+entry.Sweep+entry.Of != "" })
}

// Read takes arguments of the forms AGENT, SWEEP and, if methods may be named, NAME=AGENT,AGENT…
func Read(arguments []string, named, snapshots bool) (*Entries, error) {
	e := &Entries{}
	for _, argument := range arguments {
		method, names := "", []string{argument}
		if named {
			method, names = splitMethod(argument)
		}
		if method == "" && names[0] != argument || slices.Contains(names, "") {
			return nil, fmt.Errorf("%q lacks a name or an agent: write NAME=AGENT,AGENT", argument)
		}
		for _, name := range names {
			if err := e.add(Entry{Name: name, Method: method}); err != nil {
				return nil, err
			}
		}
	}
	if snapshots {
		return e, e.addSnapshots()
	}
	return e, nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	_, zipErr := os.Stat(name + ".zip")
	return err == nil || zipErr == nil || name == lineup.Builtin || name == lineup.Random
}

// splitMethod goes by what exists, since a method's name may have a = in it, and a sweep's runs do.
func splitMethod(argument string) (method string, names []string) {
	if exists(argument) || !strings.Contains(argument, "=") {
		return "", []string{argument}
	}
	for at, letter := range argument {
		if letter == '=' {
			if names = splitAgents(argument[at+1:]); exists(names[0]) {
				return strings.TrimSpace(argument[:at]), names
			}
		}
	}
	method, list, _ := strings.Cut(argument, "=")
	return strings.TrimSpace(method), splitAgents(list) // opening them says which is missing
}

// splitAgents also expands ~ and patterns, which a shell leaves alone after a = or a comma.
func splitAgents(list string) (names []string) {
	if exists(list) {
		return []string{list}
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
		if home, err := os.UserHomeDir(); !exists(name) && err == nil {
			if name = strings.TrimSpace(name); strings.HasPrefix(name, "~/") {
				name = filepath.Join(home, name[2:])
			}
		}
		if matches, _ := filepath.Glob(name); !exists(name) && len(matches) > 0 { // a bad pattern is a name
			names = append(names, matches...)
		} else {
			names = append(names, name)
		}
	}
	return names
}

// add takes a sweep's finished runs, since a method must not have models of unlike ages.
func (e *Entries) add(entry Entry) error {
	if rundir.IsRun(entry.Name) || !ledger.IsSweep(entry.Name) {
		e.All = append(e.All, entry)
		return nil
	}
	rows, err := ledger.ReadPath(entry.Name)
	if err != nil {
		return err
	}
	entry.Sweep = entry.Name
	folders, err := os.ReadDir(entry.Sweep)
	if err != nil {
		return err
	}
	found, unfinished := 0, 0
	for _, folder := range folders {
		switch entry.Name = filepath.Join(entry.Sweep, folder.Name()); {
		case !rundir.IsRun(entry.Name):
		case exists(filepath.Join(entry.Name, rundir.ResultFile)):
			e.All = append(e.All, entry)
			found++
		default:
			unfinished++
		}
	}
	if found == 0 {
		return fmt.Errorf("%s has no finished run's folder, and so no model to play: `breakout status` says how far it is, and `breakout report` gives the scores in its tables", entry.Sweep)
	}
	if deleted := max(0, len(rows)-found); deleted+unfinished > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("of the runs of %s, %d that are unfinished and %d whose folders are gone are left out", entry.Sweep, unfinished, deleted))
	}
	return nil
}

// addSnapshots puts a run's snapshots before it.
func (e *Entries) addSnapshots() error {
	var all []Entry
	for _, entry := range e.All {
		for _, snapshot := range rundir.Snapshots(entry.Name) {
			all = append(all, Entry{snapshot.Path, entry.Method, entry.Sweep, entry.Name})
		}
		all = append(all, entry)
	}
	if len(all) == len(e.All) {
		return errors.New("no agent has snapshots: name the folder of a run, or of a sweep, that was trained with --snapshot-period-episodes")
	}
	e.All = all
	return nil
}
