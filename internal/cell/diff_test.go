package cell

import (
	"math/rand/v2"
	"testing"

	"github.com/breakout/breakout/env"
)

func TestTheAssemblyFindsWhatItsTwinDoes(t *testing.T) {
	if !useAssembly {
		t.Skip("this build has only the twin")
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 60 {
		var frame env.Frame
		var picture Picture
		for range 10 * round {
			frame[rng.IntN(len(frame))] = 1 << rng.IntN(8)
			picture[rng.IntN(Places)] = 1 << rng.IntN(32)
		}
		var inFrame, inPicture Changes
		diffGo(&inFrame, &frame, new(env.Frame))
		diffPicturesGo(&inPicture, &picture, new(Picture))
		if Diff(&frame, new(env.Frame)) != inFrame || DiffPictures(&picture, new(Picture)) != inPicture {
			t.Fatalf("round %d: they differ", round)
		}
	}
}
