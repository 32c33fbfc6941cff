// Package testkit holds what the tests of several packages share.
package testkit

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must unwraps a result: Must(f())(t) ends the test if f failed.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Refused fails the test unless err holds all the given words.
func Refused(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

// Emulator opens a real game. It fails the test if `breakout setup` has not been run.
func Emulator(t testing.TB, game string) *ale.Emulator {
	t.Helper()
	emulator := Must(ale.Open(game))(t)
	t.Cleanup(emulator.Close)
	return emulator
}

// A Stack is a state in pixels, whose frames other states may share.
type Stack [nn.History]*env.Frame

// Observation copies the frames.
func (s Stack) Observation() *env.Observation { return &env.Observation{*s[0], *s[1], *s[2], *s[3]} }

// GameStates returns states from random play of the real Breakout. State i+n/2 follows state i.
func GameStates(t testing.TB, n int) []Stack {
	const gap = 9
	e, rng := Must(env.New(Emulator(t, "breakout"), env.Options{}))(t), rand.New(rand.NewPCG(7, 7))
	var frames []*env.Frame
	for len(frames) < gap*n {
		switch {
		case !e.Playing():
			Check(t, e.Reset(0))
		case e.ServeDue():
			Must(e.Serve())(t)
		default:
			Must(e.Step(rng.IntN(4)))(t)
			frames = append(frames, new(e.Observation()[nn.History-1]))
		}
	}
	states := make([]Stack, n)
	for i := range states {
		states[i] = Stack(frames[i%(n/2)*2*gap+i/(n/2):])
	}
	return states
}

// NoiseStates returns states of random pixels, in which nothing repeats.
func NoiseStates(n int) []Stack {
	source := rand.NewChaCha8([32]byte{})
	states := make([]Stack, n)
	for i := range states {
		for f := range states[i] {
			states[i][f] = new(env.Frame)
			_, _ = source.Read(states[i][f][:]) // it never fails
		}
	}
	return states
}

// Frame joins a header, after its little-endian length of that many bytes, to the rest of a file.
func Frame(header []byte, lengthBytes int, rest []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))[:lengthBytes], header, rest)
}

// Unframe undoes Frame.
func Unframe(file []byte, lengthBytes int) (header, rest []byte) {
	end := lengthBytes + int(binary.LittleEndian.Uint32(file))
	return file[lengthBytes:end], file[end:]
}

// File writes a file in a new folder, and returns its path.
func File(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, data, 0o600))
	return path
}

// OnPath puts a shell script in the place of a program, for the rest of the test.
func OnPath(t *testing.T, name, script string) {
	path := File(t, name, []byte("#!/bin/sh\n"+script))
	Check(t, os.Chmod(path, 0o700))
	t.Setenv("PATH", filepath.Dir(path)+":"+os.Getenv("PATH"))
}

// Read returns the contents of the file at the joined path.
func Read(t testing.TB, path ...string) []byte {
	t.Helper()
	return Must(os.ReadFile(filepath.Join(path...)))(t)
}
