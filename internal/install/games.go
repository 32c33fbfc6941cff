package install

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/settings"
)

// DefaultGame is played when no game is named.
const DefaultGame = "breakout"

// Each line is an MD5, a file name, and then any of these marks.
//
//go:embed checksums.txt
var checksumList string

const (
	markFetched = "fetched" // Setup's package holds it
	markOther   = "other"   // it is not the release that ale-py lists
	markPAL     = "pal"
)

// A release is one ROM of a game.
type release struct {
	game  string
	marks []string
}

func (r release) is(mark string) bool { return slices.Contains(r.marks, mark) }

// releases has each ROM that ALE can play, by MD5.
var releases = func() map[string]release {
	all := map[string]release{}
	for line := range strings.Lines(checksumList) {
		fields := strings.Fields(line)
		all[fields[0]] = release{strings.TrimSuffix(fields[1], ".bin"), fields[2:]}
	}
	return all
}()

func gamesWhere(holds func(release) bool) (games []string) {
	for _, r := range releases {
		if holds(r) {
			games = append(games, r.game)
		}
	}
	slices.Sort(games)
	return slices.Compact(games)
}

// Games lists the games that ALE can play.
func Games() []string { return gamesWhere(func(release) bool { return true }) }

func fetchedGames() []string { return gamesWhere(func(r release) bool { return r.is(markFetched) }) }

// UsualROM is the MD5 of the release of a game that Setup fetches, or else of the one that ALE lists.
func UsualROM(game string) string { return usualROMs()[game] }

var usualROMs = sync.OnceValue(func() map[string]string {
	usual := map[string]string{}
	for md5, r := range releases {
		if r.is(markFetched) || usual[r.game] == "" {
			usual[r.game] = md5
		}
	}
	return usual
})

// ErrUnknownGame is the kind of GameName's error.
var ErrUnknownGame = errors.New("unknown game")

var gymID = regexp.MustCompile(`(?i)^\s*(?:ale_py:)?(?:ALE/(\w+?)(?:-ram)?(?:-v\d+)?|(\w+?)(?:-ram)?(?:NoFrameskip|Deterministic)?-v\d+)\s*$`)

// GameName returns ALE's name for a game, however it is spelt, and also for its id in Gym.
func GameName(name string) (string, error) {
	if match := gymID.FindStringSubmatch(name); match != nil {
		name = match[1] + match[2]
	}
	game, err := settings.Choose("game", name, Games())
	if err != nil {
		return "", errkind.Errorf(ErrUnknownGame, "%w (ALE's names are like space_invaders)", err)
	}
	return game, nil
}

// GameNotes has a line if name is an id in Gym, which there also stands for rules of play.
func GameNotes(name string) []string {
	game, err := GameName(name)
	if err != nil || !gymID.MatchString(name) {
		return nil
	}
	return []string{fmt.Sprintf("%s names only the game here, %s: frame skip, sticky actions and the like come from the protocol or the settings", name, game)}
}

// ROMWarnings has a line if a ROM is not the one that published scores are from.
func ROMWarnings(md5 string) []string {
	r := releases[md5]
	if !r.is(markOther) {
		return nil
	}
	kind := "another release"
	if r.is(markPAL) {
		kind = "a PAL release, at 50 frames a second,"
	}
	return []string{fmt.Sprintf("this ROM of %s is %s and not the one that ALE lists, so its scores are not comparable with published ones: "+
		"bring ALE's with `breakout setup --rom DIR`, where DIR is such as the roms folder of ale-py from PyPI", r.game, kind)}
}
