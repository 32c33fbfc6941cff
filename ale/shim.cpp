#include "shim.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <ios>
#include <stdexcept>

#include "abi.hpp"

namespace {

using abi_of_ale::Interface;
using abi_of_ale::Screen;
using abi_of_ale::State;
using Bytes = std::vector<unsigned char>;
using Path = std::filesystem::path;

// Without this, ALE's first log line writes to a std::cerr that was never constructed.
std::ios_base::Init streams;

// ALE's methods, as functions that take `this` first.
struct {
  void (*set_log_mode)(int);
  void (*construct)(void *);
  void (*destroy)(void *);
  void (*set_int)(void *, const std::string &, int);
  void (*set_float)(void *, const std::string &, float);
  void (*load_rom)(void *, Path);
  void (*reset)(void *);
  int (*act)(void *, int, float);
  int (*lives)(void *);
  bool (*game_over)(void *, bool);
  std::vector<int> (*minimal_actions)(void *);
  std::vector<int> (*legal_actions)(void *);
  std::vector<unsigned> (*modes)(void *);
  std::vector<unsigned> (*difficulties)(void *);
  void (*set_mode)(void *, unsigned);
  void (*set_difficulty)(void *, unsigned);
  Screen &(*screen)(void *);
  void (*gray)(void *, Bytes &);
  void (*rgb)(void *, Bytes &);
  State (*clone_state)(void *, bool);
  void (*restore_state)(void *, const State &);
  std::string (*serialize)(State *);
  void (*deserialize)(State *, const std::string &);
} ale;

template <typename Body>
char *guarded(Body body) {
  try {
    body();
    return nullptr;
  } catch (const std::exception &error) {
    return strdup(error.what());
  } catch (const char *message) {
    return strdup(message);
  } catch (...) {
    return strdup("unknown C++ exception");
  }
}

template <typename Function>
void bind(void *library, Function *&function, const char *name) {
  function = reinterpret_cast<Function *>(dlsym(library, name));
  if (!function) throw std::runtime_error(std::string("it has no symbol ") + name);
}

void refresh(shim_console *console) {
  console->lives = ale.lives(console->ale);
  console->game_over = ale.game_over(console->ale, false);
  console->screen = ale.screen(console->ale).pixels.data();
}

// Has ALE convert a screen of every colour, so that Go can convert only the rows that change.
void read_palette(shim_console *console) {
  Screen &screen = ale.screen(console->ale);
  const Bytes shown = screen.pixels;
  if (shown.size() < 256 || shown.size() != size_t(screen.rows) * screen.columns) {
    throw std::runtime_error("this build of ALE lays out its screen in an unknown way");
  }
  for (int i = 0; i < 256; i++) screen.pixels[i] = i;
  Bytes gray(shown.size()), rgb(3 * shown.size());
  ale.gray(console->ale, gray);
  ale.rgb(console->ale, rgb);
  std::copy_n(gray.begin(), sizeof console->gray, console->gray);
  std::copy_n(rgb.begin(), sizeof console->rgb, console->rgb);
  screen.pixels = shown;
  console->width = screen.columns;
  console->height = screen.rows;
}

void list(shim_choices &choices, const std::vector<unsigned> &values) {
  choices.count = std::min<int>(values.size(), SHIM_MAX_CHOICES);
  std::copy_n(values.begin(), choices.count, choices.values);
}

}  // namespace

// Most of the time that ALE takes to load a ROM goes into tables for colour averaging, which we never turn on.
// The dynamic linker takes this empty method for the one that fills them. Where it does not, loading is only slower.
extern "C" __attribute__((weak)) void _ZN3ale13PhosphorBlend18makeAveragePaletteEv(void *) {}

// Each C++ library spells its own types in a symbol. libc++ is macOS's.
#ifdef _LIBCPP_VERSION
#define STRING "RKNSt3__112basic_stringIcNS1_11char_traitsIcEENS1_9allocatorIcEEEE"
#define PATH "NSt3__14__fs10filesystem4pathE"
#define BYTES "RNSt3__16vectorIhNS1_9allocatorIhEEEE"
#define RETURNS_STRING ""
#else
#define STRING "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define PATH "NSt10filesystem7__cxx114pathE"
#define BYTES "RSt6vectorIhSaIhEE"
#define RETURNS_STRING "B5cxx11"
#endif
#define METHOD "_ZN3ale12ALEInterface"
#define CONST_METHOD "_ZNK3ale12ALEInterface"

char *shim_load(const char *path) {
  return guarded([&] {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) throw std::runtime_error(dlerror());
    bind(library, ale.set_log_mode, "_ZN3ale6Logger7setModeENS0_4modeE");
    bind(library, ale.construct, METHOD "C1Ev");
    bind(library, ale.destroy, METHOD "D1Ev");
    bind(library, ale.set_int, METHOD "6setIntE" STRING "i");
    bind(library, ale.set_float, METHOD "8setFloatE" STRING "f");
    bind(library, ale.load_rom, METHOD "7loadROME" PATH);
    bind(library, ale.reset, METHOD "10reset_gameEv");
    bind(library, ale.lives, METHOD "5livesEv");
    bind(library, ale.game_over, CONST_METHOD "9game_overEb");
    bind(library, ale.minimal_actions, CONST_METHOD "19getMinimalActionSetEv");
    bind(library, ale.legal_actions, CONST_METHOD "17getLegalActionSetEv");
    bind(library, ale.modes, CONST_METHOD "17getAvailableModesEv");
    bind(library, ale.difficulties, CONST_METHOD "24getAvailableDifficultiesEv");
    bind(library, ale.set_mode, METHOD "7setModeEj");
    bind(library, ale.set_difficulty, METHOD "13setDifficultyEj");
    bind(library, ale.screen, CONST_METHOD "9getScreenEv");
    bind(library, ale.gray, CONST_METHOD "18getScreenGrayscaleE" BYTES);
    bind(library, ale.rgb, CONST_METHOD "12getScreenRGBE" BYTES);
    bind(library, ale.clone_state, METHOD "10cloneStateEb");
    bind(library, ale.restore_state, METHOD "12restoreStateERKNS_8ALEStateE");
    bind(library, ale.serialize, "_ZN3ale8ALEState9serialize" RETURNS_STRING "Ev");
    bind(library, ale.deserialize, "_ZN3ale8ALEStateC1E" STRING);
    // From 0.10 on, act takes the paddle's strength too. Before, that register is ignored.
    const char *act = METHOD "3actENS_6ActionEf";
    bind(library, ale.act, dlsym(library, act) ? act : METHOD "3actENS_6ActionE");
    ale.set_log_mode(2);  // errors only
  });
}

char *shim_open(shim_console *console, const char *rom) {
  return guarded([&] {
    auto *storage = new Interface();
    ale.construct(storage);
    console->ale = storage;
    ale.set_int(storage, "random_seed", 1);
    // A saved state omits the last action, so sticky actions are left to the caller.
    ale.set_float(storage, "repeat_action_probability", 0);
    ale.load_rom(storage, rom);
    list(console->modes, ale.modes(storage));
    list(console->difficulties, ale.difficulties(storage));
  });
}

char *shim_start(shim_console *console, unsigned mode, unsigned difficulty, int full_actions) {
  return guarded([&] {
    if (mode) ale.set_mode(console->ale, mode);
    if (difficulty) ale.set_difficulty(console->ale, difficulty);
    ale.reset(console->ale);
    const std::vector<int> actions = (full_actions ? ale.legal_actions : ale.minimal_actions)(console->ale);
    console->action_count = std::min<int>(actions.size(), SHIM_MAX_ACTIONS);
    std::copy_n(actions.begin(), console->action_count, console->actions);
    read_palette(console);
    refresh(console);
  });
}

char *shim_act(shim_console *console, int action) {
  return guarded([&] {
    console->reward = ale.act(console->ale, console->actions[action], 1.0f);
    refresh(console);
  });
}

char *shim_save(shim_console *console) {
  return guarded([&] {
    State state = ale.clone_state(console->ale, true);
    const std::string bytes = ale.serialize(&state);
    char *room = static_cast<char *>(realloc(console->state, bytes.size()));
    if (!room) throw std::bad_alloc();
    console->state = room;
    console->state_size = bytes.copy(room, bytes.size());
  });
}

char *shim_restore(shim_console *console, const void *bytes, size_t size) {
  return guarded([&] {
    // Raw storage, because ALE's constructor is the one that runs.
    union Unmanaged {
      State state;
      Unmanaged() {}
      ~Unmanaged() {}
    } raw;
    ale.deserialize(&raw.state, std::string(static_cast<const char *>(bytes), size));
    const State state = raw.state;
    raw.state.~State();
    ale.restore_state(console->ale, state);
    refresh(console);
  });
}

void shim_close(shim_console *console) {
  if (console->ale) ale.destroy(console->ale);
  delete static_cast<Interface *>(console->ale);
  free(console->state);
}
