/* SPDX-License-Identifier: MIT */
/* A line of text being typed, with the shell's editing keys. */
#ifndef UI_PROMPT_H
#define UI_PROMPT_H

#include "viewer/ui/canvas.h"

#define PROMPT_LENGTH 120
#define PROMPT_BYTES (4 * PROMPT_LENGTH + 1)

struct prompt {
	wchar_t text[PROMPT_LENGTH + 1];
	int caret;
};

void prompt_set(struct prompt *prompt, const char *text);
void prompt_get(const struct prompt *prompt, char text[PROMPT_BYTES]);
void prompt_edit(struct prompt *prompt, int key);
/* Scrolls so that the caret shows in what is left of the pen's line. */
void prompt_draw(const struct prompt *prompt, struct pen *pen);

#endif
