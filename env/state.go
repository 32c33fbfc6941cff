package env

import (
	"encoding/json"

	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/random"
)

const stateVersion = 1

type savedState struct {
	Version     int
	Position    position
	Screens     [2][]byte
	Observation [len(Observation{})][]byte
}

// MarshalBinary saves the game in progress. The emulator must be saved beside it.
func (e *Env) MarshalBinary() ([]byte, error) {
	saved := savedState{Version: stateVersion, Position: e.position, Screens: e.screens}
	for i := range e.observation {
		saved.Observation[i] = e.observation[i][:]
	}
	return json.Marshal(saved)
}

// UnmarshalBinary restores what MarshalBinary saved from the same game and options.
func (e *Env) UnmarshalBinary(data []byte) error {
	saved := savedState{Position: position{Random: random.New(0, "", 0)}}
	if err := json.Unmarshal(data, &saved); err != nil {
		return errkind.Errorf(ErrBadState, "the saved game is damaged: %w", err)
	}
	if saved.Version != stateVersion {
		return errkind.Errorf(ErrBadState, "the saved game has version %d, and this build reads %d", saved.Version, stateVersion)
	}
	fits := saved.Position.LastAction >= 0 && saved.Position.LastAction < e.actions
	for i, screen := range saved.Screens {
		fits = fits && len(screen) == len(e.screens[i])
	}
	for _, frame := range saved.Observation {
		fits = fits && len(frame) == len(Frame{})
	}
	if !fits {
		return errkind.Errorf(ErrBadState, "the saved game does not fit this emulator's screen and actions")
	}
	e.position = saved.Position
	e.screens = saved.Screens
	for i, frame := range saved.Observation {
		e.observation[i] = Frame(frame)
	}
	return nil
}
