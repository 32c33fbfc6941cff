package lineup

// Other libraries' files hold no game and no frame skip. This file reads what their names tell.

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/sys/settings"
)

// hints are what a file's surroundings tell.
type hints struct {
	source    string   // what tells it
	games     []string // more than one leaves it open
	frameSkip int      // 0 if nothing tells
	doubt     string   // how the frame skip was inferred, if it is not certain
}

// gymID matches the likes of PongNoFrameskip-v4, and of ALE-Pong-v5 as RL Zoo writes that.
var gymID = regexp.MustCompile(`([A-Z][A-Za-z]+?)(NoFrameskip|Deterministic)?-v([045])(?:\D|$)`)

func readHints(path string) (hints, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return hints{}, err
	}
	if h, found, err := readZooHints(path); found || err != nil {
		return h, err
	}
	// A game's bare name counts only in the model's own, since a folder far above may have any.
	own := filepath.Base(path)
	if own == modelfile.PolicyFile {
		own = filepath.Base(filepath.Dir(path))
	}
	named := hints{source: "its name", games: gamesIn(own)}
	for _, name := range slices.Backward(strings.Split(path, string(filepath.Separator))) {
		h, found := gymHints(name, 0, env.FramesPerStep)
		if found && (len(named.games) == 0 || slices.Equal(named.games, h.games)) {
			h.source = "the name " + name
			return h, nil
		}
	}
	return named, nil
}

// gymHints reads a Gym id. Both Stable-Baselines3 and CleanRL hold each action for wrapperSkip of the
// environment's steps, whatever that skips by itself. An envSkip of 0 is the id's own.
func gymHints(text string, envSkip, wrapperSkip int) (h hints, found bool) {
	match := gymID.FindStringSubmatch(text)
	if match == nil {
		return h, false
	}
	switch {
	case envSkip > 0:
	case match[2] == "NoFrameskip":
		envSkip = 1
	case match[2] == "Deterministic" || match[3] == "5":
		envSkip = 4
		h.doubt = "4 frames"
	default:
		envSkip = 3
		h.doubt = "2 to 4 frames at random"
	}
	if h.doubt != "" {
		h.doubt = fmt.Sprintf("%s%s-v%s skips %s by itself, and the Atari wrapper takes %d such steps", match[1], match[2], match[3], h.doubt, wrapperSkip)
	}
	h.games, h.frameSkip = gamesIn(match[1]), envSkip*wrapperSkip
	return h, len(h.games) == 1
}

var (
	word       = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	notOfAGame = regexp.MustCompile(`(?i)noframeskip|deterministic|dqn`)
)

// gamesIn lists the games whose names are whole words of a text, such as MsPacman or space_invaders.
func gamesIn(text string) (found []string) {
	const mostWords, fewestLetters = 4, 4 // "et" is a game
	games := map[string]string{}
	for _, game := range install.Games() {
		games[settings.Fold(game)] = game
	}
	words := word.FindAllString(notOfAGame.ReplaceAllString(text, " "), -1)
	for len(words) > 0 {
		count := min(len(words), mostWords)
		for ; count > 0; count-- {
			if game := games[settings.Fold(strings.Join(words[:count], ""))]; len(game) >= fewestLetters {
				found = append(found, game)
				break
			}
		}
		words = words[max(count, 1):]
	}
	slices.Sort(found)
	return slices.Compact(found)
}
