package cell

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/breakout/breakout/env"
)

func TestASetAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var s Set
	s.Reset()
	ids := map[Cell]uint32{}
	for range 200_000 {
		c := Cell{1 + rng.Uint32N(60), 0, rng.Uint32N(60)}
		id, known := ids[c]
		if s.Has(c) != known || known && s.ID(c) != id {
			t.Fatalf("the set is wrong about %v", c)
		}
		if known {
			s.Remove(id)
			delete(ids, c)
		} else {
			ids[c] = s.ID(c)
		}
	}
	for c, id := range ids {
		if s.Cells()[id] != c {
			t.Fatalf("id %d is %v, want %v", id, s.Cells()[id], c)
		}
	}
	if s.Len() != len(ids)+1 || len(s.Cells()) > 60*60 {
		t.Errorf("%d cells have %d ids, and there are %d", s.Len(), len(s.Cells()), len(ids))
	}
}

func TestAChangedPixelIsFoundAtItsPlaceAndPaintedBack(t *testing.T) {
	var s Set
	s.Reset()
	for pixel := range len(env.Frame{}) {
		var frame, black env.Frame
		var picture Picture
		frame[pixel] = 7
		changes := Diff(&frame, &black)
		s.Cut(&picture, &frame, &changes)
		want := []int{pixel/env.Side/Side*Across + pixel%env.Side/Side}
		if !slices.Equal(slices.Collect(changes.Places), want) || DiffPictures(&picture, new(Picture)) != changes || *Paint(&picture, s.Cells()) != frame {
			t.Fatalf("pixel %d is at the places %v", pixel, slices.Collect(changes.Places))
		}
	}
}
