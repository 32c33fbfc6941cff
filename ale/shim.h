// A C interface to ALE, loaded at run time. No C++ exception leaves it.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SHIM_MAX_ACTIONS = 18, SHIM_MAX_CHOICES = 256 };

// The modes or the difficulties that a game offers.
typedef struct {
  unsigned values[SHIM_MAX_CHOICES];
  int count;
} shim_choices;

typedef struct {
  void *ale;
  unsigned char *screen;  // palette indices, owned by ALE
  int width, height;
  unsigned char gray[256], rgb[256 * 3];
  int actions[SHIM_MAX_ACTIONS], action_count;
  shim_choices modes, difficulties;
  int reward, lives, game_over;
  char *state;  // the result of shim_save
  size_t state_size;
} shim_console;

// These return NULL, or an error message for the caller to free.
char *shim_load(const char *library);
char *shim_open(shim_console *console, const char *rom);
// A mode or a difficulty of 0 leaves the default.
char *shim_start(shim_console *console, unsigned mode, unsigned difficulty, int full_actions);
char *shim_act(shim_console *console, int action);
char *shim_save(shim_console *console);
char *shim_restore(shim_console *console, const void *state, size_t size);

void shim_close(shim_console *console);

#ifdef __cplusplus
}
#endif
