package show

import (
	"bytes"
	"context"
	"image"
	"image/gif"
	"path/filepath"
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/testkit"
)

func TestARecordingLeavesOutAStall(t *testing.T) {
	m := match(t, "dopamine", 5000)
	m.Protocol.Epsilon = 0
	for _, first := range []int{0, 2000} { // the second starts within the stall, and still shows some of it
		s := newTester(t, Options{Agents: []lineup.Agent{{Model: neverFires(t)}}, Match: m, FromFrame: first})
		pictures := 0
		testkit.Check(t, s.play(t.Context(), func(func() *image.RGBA) bool {
			pictures++
			return true
		}))
		if game := s.Outcome(); pictures != 1800 || game.Frames != 5000 || game.SkippedFrames != 5000-first-pictures {
			t.Errorf("from frame %d it has %d pictures: %+v", first, pictures, game)
		}
	}
}

func TestAnInterruptedRecordingIsAWholeFile(t *testing.T) {
	s := newTester(t, Options{Agents: []lineup.Agent{builtin(t)}, Match: match(t, "nature", 0)})
	ctx, cancel := context.WithCancel(t.Context())
	s.seats[0].steer = func() int {
		if s.frame >= 60 {
			cancel()
		}
		return 0
	}
	path := filepath.Join(t.TempDir(), "game.gif")
	testkit.Check(t, s.Record(ctx, path))
	if pictures := len(testkit.Must(gif.DecodeAll(bytes.NewReader(testkit.Read(t, path))))(t).Image); pictures < 20 || pictures > 23 {
		t.Errorf("it has %d pictures", pictures)
	}
}

func TestSpritesThatFlickerAreInEveryPicture(t *testing.T) {
	m := match(t, "nature", 0)
	m.Game = "asteroids"
	s := newTester(t, Options{Agents: []lineup.Agent{{}}, Match: m, FromFrame: 300})
	lit := func(s screen) (pixels int) {
		counts := s.colorCounts()
		return len(s)*len(s[0]) - slices.Max(counts[:])
	}
	var raw, steady []int
	for range 40 {
		testkit.Check(t, s.advance())
		raw = append(raw, lit(s.seats[0].history.at(s.frame).rows))
		steady = append(steady, lit(s.seats[0].history.steadyScreen(s.frame)))
	}
	if 2*slices.Min(raw) > slices.Max(raw) || slices.Min(steady) < slices.Max(raw)*9/10 {
		t.Errorf("the frames have %v lit pixels, and the pictures %v", raw, steady)
	}
}

func TestABallThatMovesLeavesNoTrail(t *testing.T) {
	s := newTester(t, Options{Agents: []lineup.Agent{builtin(t)}, Match: match(t, "nature", 0)})
	const frames = 2000
	changed := 0
	for range frames {
		testkit.Check(t, s.advance())
		if h := &s.seats[0].history; !slices.EqualFunc(h.steadyScreen(s.frame), h.at(s.frame).rows, bytes.Equal) {
			changed++
		}
	}
	// The ball takes the colour of each row that it passes, and its last one lingers.
	if changed > frames/10 {
		t.Errorf("%d of %d pictures are not the console's own", changed, frames)
	}
}
