package agent

// Some settings give the Q-values their meaning. Training on under other values of them soon ruins a
// good model, so its file records them.

import (
	"maps"
	"slices"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/settings"
)

var targetKeys = []string{"gamma", "return_steps", "life_penalty", "action_gap"}

func (s Settings) targets() map[string]string {
	values := map[string]string{}
	for _, field := range settings.Fields(&s, nil) {
		if slices.Contains(targetKeys, field.Key) {
			values[field.Key] = field.String()
		}
	}
	return values
}

// impliedTargets are those of a file that records none: the usual DQN's, or for the categorical head,
// which no other library's file has, those of the presets that made such files.
func impliedTargets(head string) map[string]string {
	s := DefaultSettings()
	if head == nn.CategoricalHead {
		s.ReturnSteps, s.LifePenalty = 3, 1
	}
	return s.targets()
}

// recordedTargets leaves out what is implied. The paper's head has none, since published results rest on its files' exact bytes.
func (s Settings) recordedTargets() map[string]string {
	if s.Head == nn.PaperHead {
		return nil
	}
	values, implied := s.targets(), impliedTargets(s.Head)
	maps.DeleteFunc(values, func(key, value string) bool { return value == implied[key] })
	return values
}

// Targets gives the settings of the TD targets that the model learnt, by key: gamma, return_steps,
// life_penalty and action_gap. Keep them to train on from it.
func (m *Model) Targets() map[string]string {
	values := impliedTargets(m.file.Shape.Head)
	for key, recorded := range m.file.Targets {
		if slices.Contains(targetKeys, key) {
			values[key] = recorded
		}
	}
	return values
}
