package show

import (
	"bytes"
	"image"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
)

// A moment is one emulator frame of a game, with all that its picture needs.
type moment struct {
	rows         screen // those that did not change are shared with the moment before
	score, lives int
	lastEvent    int   // the latest frame with a reward or a lost life
	move         *move // that led to it; nil for frame 0
}

// A move is what the agent saw and did.
type move struct {
	eval.Move
	seen    [len(env.Observation{})]*env.Frame // shared with the moves around it
	steered bool
}

// A history holds a game's latest moments, and forgets the others.
type history struct {
	ring   []moment
	frames int // the latest moment's
}

func (h *history) oldest() int { return max(0, h.frames-len(h.ring)+1) }

// at returns the moment that is nearest to a frame.
func (h *history) at(frame int) *moment {
	return &h.ring[max(h.oldest(), min(frame, h.frames))%len(h.ring)]
}

func (h *history) latest() *moment { return h.at(h.frames) }

func (h *history) restart(first moment) {
	clear(h.ring)
	h.frames = 0
	h.ring[0] = first
}

func (h *history) add(m moment) {
	h.frames++
	*h.latest() = m
}

// shareRows cuts a screen into rows, and takes over those of the screen before that are equal.
func shareRows(screen *image.Paletted, before [][]byte) [][]byte {
	rows := make([][]byte, screen.Rect.Dy())
	for y := range rows {
		row := screen.Pix[y*screen.Stride:][:screen.Rect.Dx()]
		if y < len(before) && bytes.Equal(row, before[y]) {
			rows[y] = before[y]
		} else {
			rows[y] = bytes.Clone(row)
		}
	}
	return rows
}

// shareFrames copies an observation, and takes over the frames that the move before saw too.
func shareFrames(observation *env.Observation, before *move) (frames [len(env.Observation{})]*env.Frame) {
	for i := range frames {
		if before != nil && i+1 < len(frames) && *before.seen[i+1] == observation[i] {
			frames[i] = before.seen[i+1]
		} else {
			frames[i] = new(observation[i])
		}
	}
	return frames
}
