package modelfile

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/breakout/breakout/internal/nn"
)

// The files in Stable-Baselines3's zip.
const (
	PolicyFile = "policy.pth"
	// SettingsFile holds the last observations too, so it may be large.
	SettingsFile     = "data"
	MaxSettingsBytes = 64 << 20
)

// policyOptions are those of Stable-Baselines3's that change a network's arithmetic and leave no
// trace in its tensors. The zero value is the default.
type policyOptions struct {
	Activation string `json:"activation_fn"`
	Extractor  string `json:"features_extractor_class"`
	Normalise  any    `json:"normalize_images"` // a boolean, or Python's word for one
}

// parsePolicyOptions reads a SettingsFile.
func parsePolicyOptions(text []byte) (policyOptions, error) {
	var data struct {
		Options policyOptions `json:"policy_kwargs"`
	}
	// Python writes these where JSON has no number.
	text = []byte(strings.NewReplacer("-Infinity", "null", "Infinity", "null", "NaN", "null").Replace(string(text)))
	if err := json.Unmarshal(text, &data); err != nil {
		return policyOptions{}, fmt.Errorf("its settings are damaged (%w): copy it again", err)
	}
	return data.Options, nil
}

// pickledPolicyOptions finds them in what policy.save() pickled.
func pickledPolicyOptions(saved any) (o policyOptions) {
	for _, outer := range entries(saved) {
		for _, option := range entries(outer.value) {
			switch {
			case outer.name != SettingsFile:
			case option.name == "activation_fn":
				o.Activation = className(option.value)
			case option.name == "features_extractor_class":
				o.Extractor = className(option.value)
			case option.name == "normalize_images":
				o.Normalise = option.value == true
			}
		}
	}
	return o
}

func className(value any) string {
	if class, ok := value.(*opaque); ok {
		return class.name
	}
	return ""
}

func isClass(text, name string) bool {
	return text == "" || strings.HasSuffix(strings.TrimSuffix(text, "'>"), "."+name)
}

func (o policyOptions) check(shape nn.Shape) error {
	switch {
	// The first hidden layer is NatureCNN's own, and always has a ReLU.
	case shape.Layers > 1 && !isClass(o.Activation, "ReLU"):
		return unsupported("its activation_fn is %.80q, and only ReLU is built in", o.Activation)
	case !isClass(o.Extractor, "NatureCNN"):
		return unsupported("its features_extractor_class is %.80q, and only NatureCNN is built in", o.Extractor)
	}
	return nil
}

// leavesPixels reports whether the network takes its pixels as the environment gives them.
func (o policyOptions) leavesPixels() bool {
	return strings.EqualFold(fmt.Sprint(o.Normalise), "false")
}
