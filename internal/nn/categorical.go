package nn

import "math"

// CategoricalHead learns a distribution of returns for each action (Bellemare et al., 2017), in
// Rainbow's duelling form. Its outputs are a row of logits A for each action, and then a row V. An
// action's chances are the softmax of V + A − mean(A), and its Q-value is their mean return.
const CategoricalHead = "categorical"

// The returns that the chances are over. Model files depend on these.
const (
	atoms       = 51
	lowestAtom  = -10.0
	atomSpacing = 0.4
)

type categorical struct{ actions int }

func newCategorical(actions int) Head { return categorical{actions} }

func atomAt(i int) float64 { return lowestAtom + atomSpacing*float64(i) }

func (h categorical) Outputs() int { return (h.actions + 1) * atoms }

func (categorical) Returns() []float32 {
	returns := make([]float32, atoms)
	for i := range returns {
		returns[i] = float32(atomAt(i))
	}
	return returns
}

func (h categorical) Logit(outputs []float32, action, atom int) float32 {
	var sum float32
	for other := range h.actions {
		sum += outputs[other*atoms+atom]
	}
	return outputs[h.actions*atoms+atom] + (outputs[action*atoms+atom] - sum/float32(h.actions))
}

// chances also gives their logarithms, which stay finite where a chance rounds to zero.
func (h categorical) chances(outputs []float32, action int) (chance, logChance [atoms]float64) {
	largest := math.Inf(-1)
	for atom := range logChance {
		logChance[atom] = float64(h.Logit(outputs, action, atom))
		largest = max(largest, logChance[atom])
	}
	var sum float64
	for atom := range chance {
		chance[atom] = math.Exp(logChance[atom] - largest)
		sum += chance[atom]
	}
	logSum := largest + math.Log(sum)
	for atom := range chance {
		chance[atom] /= sum
		logChance[atom] -= logSum
	}
	return chance, logChance
}

func (h categorical) Value(outputs []float32, action int) float32 {
	chances, _ := h.chances(outputs, action)
	var mean float64
	for atom, chance := range chances {
		mean += chance * atomAt(atom)
	}
	return float32(mean)
}

// Loss is the Kullback–Leibler divergence from the target's distribution.
func (h categorical) Loss(outputs []float32, lesson Lesson, gradient []float32) (loss float64) {
	chance, logChance := h.chances(outputs, lesson.Action)
	for atom, wanted := range h.target(lesson) {
		if wanted > 0 {
			loss += wanted * (math.Log(wanted) - logChance[atom])
		}
		slope := float32((chance[atom] - wanted) / float64(lesson.BatchSize))
		for action := range h.actions {
			gradient[action*atoms+atom] -= slope / float32(h.actions)
		}
		gradient[lesson.Action*atoms+atom] += slope
		gradient[h.actions*atoms+atom] += slope
	}
	return loss
}

// target moves the next state's distribution by Bellman's equation, and shares each of its atoms
// between the two nearest.
func (h categorical) target(lesson Lesson) (wanted [atoms]float64) {
	share := func(value, chance float64) {
		place := (value - lowestAtom) / atomSpacing
		if !(place > 0) { // NaN too, which must not become an index
			place = 0
		}
		place = min(place, atoms-1)
		below := min(int(place), atoms-2)
		wanted[below] += chance * (float64(below+1) - place)
		wanted[below+1] += chance * (place - float64(below))
	}
	reward := float64(lesson.Reward - lesson.Penalty)
	if lesson.Next == nil {
		share(reward, 1)
		return wanted
	}
	next, _ := h.chances(lesson.Next, lesson.NextAction)
	for atom, chance := range next {
		share(reward+float64(lesson.Discount)*atomAt(atom), chance)
	}
	return wanted
}
