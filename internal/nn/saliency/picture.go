package saliency

import (
	"image"

	"github.com/breakout/breakout/env"
)

// Picture shows how much each place speaks for or against the action, with the strongest white. The
// shares are blurred first, so that neighbours which cancel each other do not show.
func (s *Shares) Picture() *image.Gray {
	blurred := *s
	for range 2 {
		blurred = blurred.boxBlur(1, env.Side)
		blurred = blurred.boxBlur(env.Side, 1)
	}
	var peak float32
	for _, share := range &blurred {
		peak = max(peak, share, -share)
	}
	picture := image.NewGray(image.Rect(0, 0, env.Side, env.Side))
	for i, share := range &blurred {
		if peak > 0 {
			picture.Pix[i] = uint8(255 * (max(share, -share) / peak))
		}
	}
	return picture
}

// boxBlur sums each share with its neighbours along one axis, whose stride is along.
func (s *Shares) boxBlur(along, across int) (blurred Shares) {
	const radius = 2
	for line := range env.Side {
		for at := range env.Side {
			for near := max(0, at-radius); near <= min(at+radius, env.Side-1); near++ {
				blurred[line*across+at*along] += s[line*across+near*along]
			}
		}
	}
	return blurred
}
