package show

// The console draws few sprites at once, so games draw them in turns, on every second to fourth frame.
// The eye joins those frames. A still or a video that drops frames must do that itself.

import (
	"bytes"
	"slices"
)

const (
	flickerFrames = 4 // the longest cycle
	// reachPerFrame is further, in pixels, than a sprite moves in a frame.
	reachPerFrame = 8
)

// A screen is rows of palette indices.
type screen [][]byte

func (s screen) colorCounts() (counts [256]int) {
	for _, row := range s {
		for _, color := range row {
			counts[color]++
		}
	}
	return counts
}

func (s screen) hasNear(color byte, x, y, reach int) bool {
	return slices.ContainsFunc(s[max(y-reach, 0):min(y+reach+1, len(s))], func(row []byte) bool {
		return bytes.IndexByte(row[max(x-reach, 0):min(x+reach+1, len(row))], color) >= 0
	})
}

// steadyScreen is the screen at a frame, with the sprites that only the frames just before it drew.
// A sprite that has merely moved is still nearby, and leaves no trail.
func (h *history) steadyScreen(frame int) screen {
	now := h.at(frame).rows
	steady := slices.Clone(now)
	counts := now.colorCounts()
	sceneryPixels := len(now) * len(now[0]) / 10
	for age := 1; age < flickerFrames; age++ {
		earlier, drawn := h.at(frame-age).rows, slices.Clone(steady)
		earlierCounts := earlier.colorCounts()
		for y, row := range earlier {
			if bytes.Equal(row, drawn[y]) {
				continue
			}
			steady[y] = bytes.Clone(drawn[y])
			for x, color := range row {
				// A sprite is small, and lies on a commoner colour than its own.
				isSprite := earlierCounts[color] < min(sceneryPixels, counts[now[y][x]])
				if isSprite && drawn[y][x] == now[y][x] && !drawn.hasNear(color, x, y, reachPerFrame*age) {
					steady[y][x] = color
				}
			}
		}
	}
	return steady
}
