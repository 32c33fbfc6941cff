package nn

import "math"

// CategoricalHead learns a distribution of returns for each action (Bellemare et al., 2017), in
// Rainbow's duelling form. Its outputs are a row of logits A for each action, and then a row V. An
// action's probabilities are the softmax of V + A − mean(A), and its Q-value is their mean return.
const CategoricalHead = "categorical"

// The returns that the probabilities are over. Model files depend on these.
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

// probabilities also gives their logarithms, which stay finite where a probability rounds to zero.
func (h categorical) probabilities(outputs []float32, action int) (probability, logProbability [atoms]float64) {
	largest := math.Inf(-1)
	for atom := range logProbability {
		logProbability[atom] = float64(h.Logit(outputs, action, atom))
		largest = max(largest, logProbability[atom])
	}
	var sum float64
	for atom := range probability {
		probability[atom] = math.Exp(logProbability[atom] - largest)
		sum += probability[atom]
	}
	logSum := largest + math.Log(sum)
	for atom := range probability {
		probability[atom] /= sum
		logProbability[atom] -= logSum
	}
	return probability, logProbability
}

func (h categorical) Value(outputs []float32, action int) float32 {
	probabilities, _ := h.probabilities(outputs, action)
	var mean float64
	for atom, probability := range probabilities {
		mean += probability * atomAt(atom)
	}
	return float32(mean)
}

// Loss is the Kullback–Leibler divergence from the target's distribution.
func (h categorical) Loss(outputs []float32, td TDTarget, gradient []float32) (loss float64) {
	probability, logProbability := h.probabilities(outputs, td.Action)
	for atom, wanted := range h.target(td) {
		if wanted > 0 {
			loss += wanted * (math.Log(wanted) - logProbability[atom])
		}
		byLogit := float32((probability[atom] - wanted) / float64(td.BatchSize))
		for action := range h.actions {
			gradient[action*atoms+atom] -= byLogit / float32(h.actions)
		}
		gradient[td.Action*atoms+atom] += byLogit
		gradient[h.actions*atoms+atom] += byLogit
	}
	return loss
}

// target moves the next state's distribution by Bellman's equation, and shares each of its atoms
// between the two nearest.
func (h categorical) target(td TDTarget) (wanted [atoms]float64) {
	share := func(value, probability float64) {
		place := (value - lowestAtom) / atomSpacing
		if !(place > 0) { // NaN too, which must not become an index
			place = 0
		}
		place = min(place, atoms-1)
		below := min(int(place), atoms-2)
		wanted[below] += probability * (float64(below+1) - place)
		wanted[below+1] += probability * (place - float64(below))
	}
	reward := float64(td.Reward - td.Penalty)
	if td.Next == nil {
		share(reward, 1)
		return wanted
	}
	next, _ := h.probabilities(td.Next, td.NextAction)
	for atom, probability := range next {
		share(reward+float64(td.Discount)*atomAt(atom), probability)
	}
	return wanted
}
