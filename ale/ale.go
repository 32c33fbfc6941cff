// Package ale binds the Arcade Learning Environment, the Atari 2600 emulator.
//
// The emulator is loaded when the first game is opened, from the folder that `breakout setup`
// fills or from $BREAKOUT_ALE_LIB. Programs that import this package build without it.
package ale

/*
#cgo CXXFLAGS: -std=c++17
#cgo linux LDFLAGS: -ldl -rdynamic
#cgo noescape shim_restore
#cgo nocallback shim_restore
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/sys/errkind"
)

// An Emulator is one console with one cartridge. It has no sticky actions and no frame skip; package
// env adds those. Different emulators may run on different goroutines.
type Emulator struct {
	console   *C.shim_console
	game, md5 string
	actions   []string
	start     []byte // the state at the start of a game
	picture   picture
	lives     int
	over      bool
}

// The kinds of error, for errors.Is.
var (
	// ErrNoEmulator means that the emulator is not installed, or cannot be loaded.
	ErrNoEmulator = errors.New("no emulator")
	// ErrUnknownGame means that ALE has no game of that name.
	ErrUnknownGame = install.ErrUnknownGame
	// ErrNoROM means that the game's ROM is not where it was looked for.
	ErrNoROM = errors.New("no ROM")
	// ErrNoSuchVariant means that the game lacks a mode or a difficulty.
	ErrNoSuchVariant = errors.New("no such variant")
	// ErrBadState means that a saved state is damaged, or from another game or emulator.
	ErrBadState = errors.New("bad saved state")
	// ErrClosed means that Close has been called.
	ErrClosed = errors.New("the emulator is closed")
)

var actionNames = [...]string{
	"NOOP", "FIRE", "UP", "RIGHT", "LEFT", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT",
	"UPFIRE", "RIGHTFIRE", "LEFTFIRE", "DOWNFIRE", "UPRIGHTFIRE", "UPLEFTFIRE", "DOWNRIGHTFIRE", "DOWNLEFTFIRE",
}

// An Option changes how Open sets up a game.
type Option func(*setup)

type setup struct {
	path    string
	variant Variant
}

// WithROM takes the game from a ROM, or from a folder or zip of ROMs, and not from the installed
// ones. ROMs are known by content, so names do not matter. An empty path changes nothing.
func WithROM(path string) Option { return func(s *setup) { s.path = path } }

// WithVariant sets another mode, difficulty or action set.
func WithVariant(v Variant) Option { return func(s *setup) { s.variant = v } }

// Open starts a game, such as "breakout", from the installed ROMs or from $ALE_ROMS_DIR. An empty
// name means the only game of WithROM, or else Breakout.
func Open(game string, options ...Option) (*Emulator, error) {
	var s setup
	for _, option := range options {
		option(&s)
	}
	if err := loadLibrary(); err != nil {
		return nil, errkind.Mark(ErrNoEmulator, err)
	}
	rom, err := install.FindROM(s.path, game)
	if errors.Is(err, ErrUnknownGame) {
		return nil, err
	}
	if err != nil {
		return nil, errkind.Mark(ErrNoROM, err)
	}
	// ALE goes by the file's name.
	if filepath.Base(rom.Path) != rom.FileName() {
		dir, err := os.MkdirTemp("", "breakout-rom")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		rom.Path = filepath.Join(dir, rom.FileName())
		if err := os.WriteFile(rom.Path, rom.Data, 0o600); err != nil {
			return nil, err
		}
	}

	e := &Emulator{console: (*C.shim_console)(C.calloc(1, C.sizeof_shim_console)), game: rom.Game, md5: rom.MD5}
	if err := e.boot(rom.Path, s.variant); err != nil {
		e.Close()
		return nil, fmt.Errorf("cannot start %s: %w", rom.Game, err)
	}
	return e, nil
}

func (e *Emulator) boot(rom string, variant Variant) (err error) {
	path := C.CString(rom)
	defer C.free(unsafe.Pointer(path))
	if err := failure(C.shim_open(e.console, path)); err != nil {
		return err
	}
	c := e.console
	if err := variant.check(listed(&c.modes), listed(&c.difficulties)); err != nil {
		return err
	}
	var fullActions C.int
	if variant.FullActions {
		fullActions = 1
	}
	if err := failure(C.shim_start(c, C.uint(variant.Mode), C.uint(variant.Difficulty), fullActions)); err != nil {
		return err
	}
	for _, action := range c.actions[:c.action_count] {
		e.actions = append(e.actions, actionNames[action])
	}
	e.picture = newPicture(int(c.width), int(c.height), goBytes(c.gray[:]), goBytes(c.rgb[:]))
	e.refresh(e.screen())
	if e.start, err = e.MarshalBinary(); err != nil {
		return err
	}
	// Twice, since the first rehearsal goes on from a frame that ALE's own reset left half drawn.
	return errors.Join(e.Reset(), e.Reset())
}

func listed(choices *C.shim_choices) (values []int) {
	for _, value := range choices.values[:choices.count] {
		values = append(values, int(value))
	}
	return values
}

var library struct {
	sync.Mutex
	loaded bool
}

func loadLibrary() error {
	library.Lock()
	defer library.Unlock()
	if library.loaded {
		return nil
	}
	path, err := install.Library()
	if err != nil {
		return err
	}
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	if err := failure(C.shim_load(name)); err != nil {
		return fmt.Errorf("cannot load the emulator %s: %w; %s", path, err, loadCure(err))
	}
	library.loaded = true
	return nil
}

func loadCure(err error) string {
	if strings.Contains(err.Error(), "GLIBCXX") || strings.Contains(err.Error(), "CXXABI") {
		return "this system's libstdc++ is too old: install conda-forge's libstdcxx, and put that environment's lib folder in LD_LIBRARY_PATH"
	}
	return "it must be ALE 0.9 or later, built for this processor and with the C++ library that breakout was: libstdc++ on Linux, and libc++ on macOS"
}

func goBytes(bytes []C.uchar) []byte { return unsafe.Slice((*byte)(&bytes[0]), len(bytes)) }

func failure(message *C.char) error {
	if message == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(message))
	return errors.New(C.GoString(message))
}

func (e *Emulator) screen() []byte {
	return unsafe.Slice((*byte)(e.console.screen), len(e.picture.indices))
}

func (e *Emulator) refresh(screen []byte) {
	e.lives = int(e.console.lives)
	e.over = e.console.game_over != 0
	e.picture.show(screen)
}

// Close frees the emulator. Methods that can fail do so from then on.
func (e *Emulator) Close() {
	if e.console != nil {
		C.shim_close(e.console)
		C.free(unsafe.Pointer(e.console))
		e.console = nil
	}
}

// Game is ALE's name for the cartridge.
func (e *Emulator) Game() string { return e.game }

// MD5 is the ROM's checksum.
func (e *Emulator) MD5() string { return e.md5 }

// Actions names the game's minimal action set, or the full one if the Variant asks for that. Act takes an index into it.
func (e *Emulator) Actions() []string { return append([]string(nil), e.actions...) }

// Lives is the number of lives left, or 0 in a game without lives.
func (e *Emulator) Lives() int { return e.lives }

// GameOver reports whether the game has ended.
func (e *Emulator) GameOver() bool { return e.over }

// Act runs one frame and returns its raw reward.
func (e *Emulator) Act(action int) (reward int, err error) {
	if e.console == nil {
		return 0, ErrClosed
	}
	if action < 0 || action >= len(e.actions) {
		return 0, fmt.Errorf("no action %d: %s has actions 0 to %d", action, e.game, len(e.actions)-1)
	}
	if err := failure(C.shim_act(e.console, C.int(action))); err != nil {
		return 0, err
	}
	e.refresh(e.screen())
	return int(e.console.reward), nil
}

// Reset starts a new game. It restores the state after the console's first reset, so a game never
// depends on the ones before it.
func (e *Emulator) Reset() error {
	// ALE's state omits its two frame buffers, and a few games start with a half-drawn frame that
	// would show the last game. A rehearsal paints over that.
	const rehearsalFrames = 4
	err := e.UnmarshalBinary(e.start)
	for i := 0; i < rehearsalFrames && err == nil; i++ {
		_, err = e.Act(0)
	}
	if err != nil {
		return err
	}
	return e.UnmarshalBinary(e.start)
}

// MarshalBinary saves the console and its screen.
func (e *Emulator) MarshalBinary() ([]byte, error) {
	if e.console == nil {
		return nil, ErrClosed
	}
	if err := failure(C.shim_save(e.console)); err != nil {
		return nil, err
	}
	machine := unsafe.Slice((*byte)(unsafe.Pointer(e.console.state)), e.console.state_size)
	return sealState(e.md5, e.picture.indices, machine), nil
}

// UnmarshalBinary restores what MarshalBinary saved from the same game.
func (e *Emulator) UnmarshalBinary(state []byte) error {
	if e.console == nil {
		return ErrClosed
	}
	screen, machine, err := openState(state, e.md5, len(e.picture.indices))
	if err != nil {
		return errkind.Mark(ErrBadState, err)
	}
	if err := failure(C.shim_restore(e.console, unsafe.Pointer(&machine[0]), C.size_t(len(machine)))); err != nil {
		return errkind.Errorf(ErrBadState, "the emulator refused the saved state (%w): use the ALE version that saved it", err)
	}
	// After the game's end Act draws nothing, and would show whatever ALE still holds.
	copy(e.screen(), screen)
	e.refresh(screen)
	return nil
}
