package replay

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/breakout/breakout/env"
)

// addSteps plays lives of random lengths, some of which are truncated.
func addSteps(buffer Buffer, steps int, rng *rand.Rand) {
	for step := range steps * len(buffer) {
		store := buffer[step%len(buffer)]
		if !store.Begun() || rng.IntN(9) == 0 {
			store.Begin(new(env.Frame))
		}
		store.Add(0, 0, rng.IntN(9) == 0, new(env.Frame))
	}
}

func TestStepsAreDrawnInProportionToAPowerOfTheirLoss(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 1))
		size, returnSteps := 5+rng.IntN(30), 1+rng.IntN(3)
		var buffer Buffer
		for range 1 + seed%3 {
			buffer = append(buffer, NewStore(size, 0))
		}
		sampler := NewPriorities(buffer, returnSteps, Sampling{PriorityExponent: 0.5})
		want, highest := map[int]float64{}, 1.0
		admit := func() (total float64) {
			for i, store := range buffer {
				oldest, end := store.Window()
				for serial := range end - returnSteps + 1 {
					id := buffer.ID(i, serial)
					if serial < oldest || !store.Holds(serial) {
						delete(want, id)
					} else if want[id] == 0 {
						want[id] = highest
					}
					total += want[id]
				}
			}
			return total
		}
		for range 12 {
			addSteps(buffer, returnSteps+rng.IntN(2*size), rng)
			admit()
			for _, serial := range sampler.Fill(nil, 8, buffer, rng) {
				loss := 0.01 + 4*rng.Float64()
				sampler.Report(serial, loss)
				want[serial] = math.Sqrt(loss)
				highest = max(highest, want[serial])
			}
		}
		addSteps(buffer, 2, rng)
		var saved bytes.Buffer
		restored := NewPriorities(buffer, returnSteps, Sampling{PriorityExponent: 0.5})
		if err := sampler.Write(&saved); err != nil || restored.Read(&saved, buffer) != nil {
			t.Fatalf("seed %d: the priorities do not come back", seed)
		}

		const draws = 40_000
		drawn := sampler.Fill(nil, draws, buffer, rand.New(rand.NewPCG(1, 1)))
		if !slices.Equal(drawn, restored.Fill(nil, draws, buffer, rand.New(rand.NewPCG(1, 1)))) {
			t.Errorf("seed %d: a restored sampler draws other steps", seed)
		}
		total, counts := admit(), map[int]float64{}
		for _, serial := range drawn {
			counts[serial]++
		}
		for serial, count := range counts {
			if expected := draws * want[serial] / total; math.Abs(count-expected) > 5*math.Sqrt(expected) || len(counts) != len(want) {
				t.Fatalf("seed %d: step %d was drawn %v times and not %.0f, among %d steps of %d", seed, serial, count, expected, len(counts), len(want))
			}
		}
	}
}

func FuzzPriorities(f *testing.F) {
	rng := rand.New(rand.NewPCG(1, 1))
	buffer := Buffer{NewStore(12, 0), NewStore(12, 0)}
	sampler := NewPriorities(buffer, 2, Sampling{PriorityExponent: 0.5})
	addSteps(buffer, 30, rng)
	sampler.Fill(nil, 1, buffer, rng)
	addSteps(buffer, 3, rng)
	var saved bytes.Buffer
	if err := sampler.Write(&saved); err != nil {
		f.Fatal(err)
	}
	f.Add(saved.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		restored := NewPriorities(buffer, 2, Sampling{PriorityExponent: 0.5})
		if restored.Read(bytes.NewReader(data), buffer) != nil {
			return
		}
		for _, serial := range restored.Fill(nil, 50, buffer, rng) {
			if !buffer.Holds(serial) {
				t.Fatalf("it drew %d, which is not a step", serial)
			}
		}
	})
}
