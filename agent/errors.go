package agent

import (
	"errors"

	"github.com/breakout/breakout/internal/modelfile"
)

// The kinds of error, for errors.Is. A model file that is missing gives fs.ErrNotExist.
var (
	// ErrSettings means that a setting is out of range, or does not suit the game.
	ErrSettings = errors.New("bad settings")
	// ErrDamaged means that a model or a saved state is cut short, corrupt, or not ours.
	ErrDamaged = modelfile.ErrDamaged
	// ErrUnsupported means that a file holds another network, or one for another game.
	ErrUnsupported = modelfile.ErrUnsupported
	// ErrNewerFormat means that a later version of this package wrote the model or the state.
	ErrNewerFormat = modelfile.ErrNewerFormat
	// ErrDiverged means that some weights are not finite.
	ErrDiverged = modelfile.ErrDiverged
)
