package modelfile

import (
	"regexp"
	"strings"
)

// Pixels is the scale on which a network takes its pixels. Empty means that it has not been told.
type Pixels string

// The scales.
const (
	UnitPixels Pixels = "0-1"
	BytePixels Pixels = "0-255"
)

// A library is known by what it calls its layers.
type library struct {
	name   string
	layers *regexp.Regexp // all their names, in order, each followed by a space
	pixels Pixels
	fixed  bool // the network scales them itself, and not the script that trains it
}

// layersLike makes a pattern in which each name may have any prefix, and N is any number.
func layersLike(names string) *regexp.Regexp {
	pattern := regexp.MustCompile(`[\w.]+`).ReplaceAllStringFunc(names, func(name string) string {
		return `(?:(?:\S+\.)?` + strings.ReplaceAll(regexp.QuoteMeta(name), "N", `\d+`) + `\s)`
	})
	return regexp.MustCompile("^" + strings.ReplaceAll(pattern, " ", "") + "$")
}

var libraries = []library{
	{"Stable-Baselines3", layersLike("features_extractor.cnn.N+ features_extractor.linear.0 q_net.N+"), UnitPixels, true},
	{"CleanRL", layersLike("network.0 network.2 network.4 network.7 network.N+"), UnitPixels, true},
	{"PFRL", layersLike("0.layers.N+ 0.output 1"), UnitPixels, false},
	{"PFRL", layersLike("conv_layers.N+ a_stream.hidden_layers.0 a_stream.output v_stream.hidden_layers.0 v_stream.output"), UnitPixels, false},
	// Under `module` its network may be within a wrapper that scales the pixels.
	{"Tianshou", layersLike("model.net.0.N+ model.net.1 model.net.3"), BytePixels, false},
}

// libraryOf gives the zero library for names that are nobody's.
func libraryOf(w *wiring) library {
	var names strings.Builder
	for _, l := range w.layers() {
		names.WriteString(l.name + " ")
	}
	for _, l := range libraries {
		if l.layers.MatchString(names.String()) {
			return l
		}
	}
	return library{}
}

const (
	exportRecipe = `Any network can be played as ONNX. With yours loaded as net, which gives a value or a logit for each action:
  torch.onnx.export(net.eval(), torch.zeros(1, 4, 84, 84), "agent.onnx", dynamo=False)
Then name agent.onnx, with --pixels 0-1 or --pixels 0-255 for the scale that net takes. docs/scoring.md has more.`

	actorRecipe = `Any network can be played as ONNX. For an actor of Stable-Baselines3:
  policy = PPO.load("agent.zip", device="cpu").policy
  policy.forward = lambda frames: policy.get_distribution(frames).distribution.logits
  torch.onnx.export(policy.eval(), torch.zeros(1, 4, 84, 84, dtype=torch.uint8), "agent.onnx", dynamo=False)
Then name agent.onnx, with --temperature 1 to sample its actions. docs/scoring.md has more.`
)
