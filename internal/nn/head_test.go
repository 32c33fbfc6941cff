package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDuellingValuesAreTheValuePlusCentredAdvantages(t *testing.T) {
	head, outputs := Heads[DuellingHead](3), []float32{1, 2, 6, 10}
	for action, want := range []float32{8, 9, 13} {
		if got := head.Value(outputs, action); got != want {
			t.Errorf("action %d is worth %v, want %v", action, got, want)
		}
	}
}

func TestEveryHeadValuesItsActionsAlikeTogetherAndAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, name := range HeadNames() {
		head, q := Heads[name](5), make([]float32, 5)
		outputs := make([]float32, head.Outputs())
		for i := range outputs {
			outputs[i] = float32(rng.NormFloat64())
		}
		head.Values(outputs, q)
		for action, together := range q {
			if alone := head.Value(outputs, action); together != alone {
				t.Errorf("%s: action %d is worth %v, and %v alone", name, action, together, alone)
			}
		}
	}
}

func TestEveryHeadsGradientMatchesFiniteDifferences(t *testing.T) {
	const actions, nudge = 5, 1e-2
	rng := rand.New(rand.NewPCG(1, 1))
	for _, name := range HeadNames() {
		head := Heads[name](actions)
		draw := func() (outputs []float32) {
			for range head.Outputs() {
				outputs = append(outputs, float32(rng.NormFloat64()))
			}
			return outputs
		}
		for round := range 40 {
			outputs, gradient := draw(), make([]float32, head.Outputs())
			td := TDTarget{Action: rng.IntN(actions), Reward: 1, Discount: 0.9, Penalty: 0.1, Huber: round%2 == 0, BatchSize: 2}
			if round%3 > 0 {
				td.Next, td.NextAction = draw(), rng.IntN(actions)
			}
			head.Loss(outputs, td, gradient)
			for i, got := range gradient {
				lossAt := func(by float32) float64 {
					moved := slices.Clone(outputs)
					moved[i] += by
					return head.Loss(moved, td, make([]float32, len(gradient))) / float64(td.BatchSize)
				}
				if want := (lossAt(nudge) - lossAt(-nudge)) / (2 * nudge); math.Abs(float64(got)-want) > 2e-3 {
					t.Fatalf("%s: output %d has the gradient %v, want %v", name, i, got, want)
				}
			}
		}
	}
}

func TestACategoricalTargetKeepsTheMeanOfBellmansEquation(t *testing.T) {
	head, rng := categorical{3}, rand.New(rand.NewPCG(2, 2))
	for range 100 {
		td := TDTarget{Reward: rng.Float32()*2 - 1, Discount: 0.85 * rng.Float32(), Penalty: rng.Float32() / 2, NextAction: rng.IntN(3)}
		want := float64(td.Reward - td.Penalty)
		if rng.IntN(4) > 0 {
			for range head.Outputs() {
				td.Next = append(td.Next, float32(3*rng.NormFloat64()))
			}
			want += float64(td.Discount * head.Value(td.Next, td.NextAction))
		}
		var total, mean float64
		for atom, probability := range head.target(td) {
			total += probability
			mean += probability * atomAt(atom)
		}
		if math.Abs(total-1) > 1e-9 || math.Abs(mean-want) > 1e-5 {
			t.Fatalf("the probabilities add up to %v, with the mean %v and not %v", total, mean, want)
		}
	}
	if high, low := head.target(TDTarget{Reward: 99}), head.target(TDTarget{Reward: -99}); high[atoms-1] != 1 || low[0] != 1 {
		t.Errorf("returns beyond the atoms give %v and %v", high, low)
	}
}
