package ale

import (
	"slices"

	"github.com/breakout/breakout/internal/sys/errkind"
)

// Variant is how the console is set up. The zero value is the game as agents usually play it.
type Variant struct {
	Mode        int  `json:"mode"`         // in ALE's numbering; 0 is the game's default
	Difficulty  int  `json:"difficulty"`   // likewise
	FullActions bool `json:"full_actions"` // all the joystick's actions, and not only those that the game uses
}

func (v Variant) check(modes, difficulties []int) error {
	switch {
	case v.Mode != 0 && !slices.Contains(modes, v.Mode):
		return errkind.Errorf(ErrNoSuchVariant, "it has no mode %d: use one of %v", v.Mode, modes)
	case v.Difficulty != 0 && !slices.Contains(difficulties, v.Difficulty):
		return errkind.Errorf(ErrNoSuchVariant, "it has no difficulty %d: use one of %v", v.Difficulty, difficulties)
	}
	return nil
}
