package show

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn/saliency"
	"github.com/breakout/breakout/render"
)

// sceneAt is what a seat's picture shows at a frame. A game that has ended stays on its last one.
func (s *seat) sceneAt(frame int, withSaliency bool) *render.Scene {
	frame = min(frame, s.history.frames)
	now := s.history.at(frame)
	scene := &render.Scene{
		Screen: s.screenAt(frame), Title: s.Name, Alert: s.alertAt(frame), Score: now.score, Lives: now.lives, Actions: s.emulator.Actions(), Chosen: -1,
	}
	scene.Values, scene.Events = s.recentSteps(frame)
	if now.move == nil {
		return scene
	}
	scene.Chosen = now.move.Action
	scene.Note = now.move.note()
	scene.Q = now.move.Q
	for _, seen := range now.move.seen {
		scene.Inputs = append(scene.Inputs, &image.Gray{Pix: seen[:], Stride: env.Side, Rect: image.Rect(0, 0, env.Side, env.Side)})
	}
	if withSaliency && s.Weights() != nil {
		scene.Saliency = s.glow.of(s.Weights(), now.move)
		scene.SaliencyNote = "saliency: " + saliency.Method
	}
	return scene
}

func (s *seat) alertAt(frame int) string {
	switch {
	case s.overAt(frame) && s.truncated():
		return "CUT AT THE FRAME LIMIT"
	case s.overAt(frame):
		return "GAME OVER"
	case s.stalledAt(frame):
		return fmt.Sprintf("NO SCORE FOR %d s", s.quietSeconds(frame))
	}
	return ""
}

func (s *seat) truncated() bool { return s.playing != nil && s.playing.Truncated }

// note says why an action is not the agent's own choice.
func (m *move) note() string {
	switch {
	case m.steered:
		return "YOUR ACTION"
	case m.Source == eval.Random:
		return "RANDOM ACTION"
	case m.Source == eval.Serve && m.Action >= 0:
		return "AUTOMATIC SERVE"
	case m.Source == eval.Serve:
		return "NO-OP START"
	}
	return ""
}

// recentSteps go up to a frame, oldest first. Their events are those that have happened by then.
func (s *seat) recentSteps(frame int) (values []float32, events []render.Event) {
	var current *move
	for ; frame > s.history.oldest() && len(values) <= render.PlottedValues; frame-- {
		now, before := s.history.at(frame), s.history.at(frame-1)
		if now.move != current {
			current = now.move
			value := float32(math.NaN())
			if len(current.Q) > 0 {
				value = slices.Max(current.Q)
			}
			values = append(values, value)
			events = append(events, render.Event{})
		}
		event := &events[len(events)-1]
		event.Reward += now.score - before.score
		event.LifeLost = event.LifeLost || now.lives < before.lives
	}
	slices.Reverse(values)
	slices.Reverse(events)
	return values, events
}

// A glow is the saliency of one model. It keeps its last picture, which lasts a whole move.
type glow struct {
	explainer *saliency.Explainer
	move      *move
	picture   *image.Gray
}

func (g *glow) of(model *agent.Model, m *move) *image.Gray {
	if g.explainer == nil {
		g.explainer = newExplainer(model)
	}
	if m == g.move {
		return g.picture
	}
	g.move = m
	if m.Source == eval.Serve {
		g.picture = new(saliency.Shares).Picture() // nobody looked
	} else {
		g.picture = g.explainer.Explain(&env.Observation{*m.seen[0], *m.seen[1], *m.seen[2], *m.seen[3]}).Picture()
	}
	return g.picture
}

// newExplainer gets at the weights through the model's file, as package agent does not export them.
func newExplainer(model *agent.Model) *saliency.Explainer {
	var file bytes.Buffer
	_ = model.Encode(&file) // what was loaded is finite, and a buffer never fails
	weights, _ := modelfile.Read(bytes.NewReader(file.Bytes()), int64(file.Len()))
	return saliency.New(weights.Shape, weights.Weights)
}
