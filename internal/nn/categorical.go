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

// meanAdvantages is mean(A), which all of a state's actions share.
func (h categorical) meanAdvantages(outputs []float32) (mean [atoms]float32) {
	for action := range h.actions {
		for atom, advantage := range (*[atoms]float32)(outputs[action*atoms:]) {
			mean[atom] += advantage
		}
	}
	for atom := range mean {
		mean[atom] /= float32(h.actions)
	}
	return mean
}

func (h categorical) logits(outputs []float32, meanAdvantages *[atoms]float32, action int) (logits [atoms]float32) {
	advantages, values := (*[atoms]float32)(outputs[action*atoms:]), (*[atoms]float32)(outputs[h.actions*atoms:])
	for atom := range logits {
		logits[atom] = values[atom] + (advantages[atom] - meanAdvantages[atom])
	}
	return logits
}

func (h categorical) logitsOf(outputs []float32, action int) [atoms]float32 {
	mean := h.meanAdvantages(outputs)
	return h.logits(outputs, &mean, action)
}

func (h categorical) Logits(outputs []float32, action int) []float32 {
	logits := h.logitsOf(outputs, action)
	return logits[:]
}

// softmax also gives the logarithm of its divisor. A logit less that is the logarithm of its probability,
// and stays finite where the probability rounds to zero.
func softmax(logits [atoms]float32) (probabilities [atoms]float64, logSum float64) {
	largest := logits[0]
	for _, logit := range &logits {
		if logit > largest { // max would spend time on NaN, which shows in the sum anyway
			largest = logit
		}
	}
	var sum float64
	for atom, logit := range &logits {
		probabilities[atom] = math.Exp(float64(logit) - float64(largest))
		sum += probabilities[atom]
	}
	for atom := range probabilities {
		probabilities[atom] /= sum
	}
	return probabilities, float64(largest) + math.Log(sum)
}

func meanReturn(logits [atoms]float32) float32 {
	probabilities, _ := softmax(logits)
	var mean float64
	for atom, probability := range &probabilities {
		mean += probability * atomAt(atom)
	}
	return float32(mean)
}

func (h categorical) Value(outputs []float32, action int) float32 {
	return meanReturn(h.logitsOf(outputs, action))
}

func (h categorical) Values(outputs, q []float32) {
	mean := h.meanAdvantages(outputs)
	for action := range q {
		q[action] = meanReturn(h.logits(outputs, &mean, action))
	}
}

// Loss is the Kullback–Leibler divergence from the target's distribution.
func (h categorical) Loss(outputs []float32, td TDTarget, gradient []float32) (loss float64) {
	logits := h.logitsOf(outputs, td.Action)
	probability, logSum := softmax(logits)
	for atom, wanted := range h.target(td) {
		if wanted > 0 {
			loss += wanted * (math.Log(wanted) - (float64(logits[atom]) - logSum))
		}
		byLogit := float32((probability[atom] - wanted) / float64(td.BatchSize))
		byMean := byLogit / float32(h.actions)
		for action := range h.actions {
			gradient[action*atoms+atom] -= byMean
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
	next, _ := softmax(h.logitsOf(td.Next, td.NextAction))
	for atom, probability := range next {
		share(reward+float64(td.Discount)*atomAt(atom), probability)
	}
	return wanted
}
