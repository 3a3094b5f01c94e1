// SPDX-License-Identifier: MIT
#include "viewer/ui/prompt.h"

#include <stdlib.h>

#include "viewer/ui/input.h"

void prompt_set(struct prompt *prompt, const char *text)
{
	*prompt = (struct prompt){ 0 };
	mbstowcs(prompt->text, text, PROMPT_LENGTH);
	prompt->caret = wcslen(prompt->text);
}

void prompt_get(const struct prompt *prompt, char text[PROMPT_BYTES])
{
	if (wcstombs(text, prompt->text, PROMPT_BYTES) == (size_t)-1)
		text[0] = '\0';
}

static void cut(struct prompt *prompt, int from, int to)
{
	wchar_t *rest = prompt->text + to;

	wmemmove(prompt->text + from, rest, wcslen(rest) + 1);
	prompt->caret = from;
}

static void insert(struct prompt *prompt, wchar_t glyph)
{
	wchar_t *rest = prompt->text + prompt->caret++;

	wmemmove(rest + 1, rest, wcslen(rest) + 1);
	*rest = glyph;
}

static int word_start(const struct prompt *prompt)
{
	int at = prompt->caret;

	while (at && prompt->text[at - 1] == L' ')
		at--;
	while (at && prompt->text[at - 1] != L' ')
		at--;
	return at;
}

void prompt_edit(struct prompt *prompt, int key)
{
	int length = wcslen(prompt->text);
	int before = MAX(prompt->caret - 1, 0);
	int after = MIN(prompt->caret + 1, length);

	if (key == K_LEFT)
		prompt->caret = before;
	else if (key == K_RIGHT)
		prompt->caret = after;
	else if (key == K_HOME || key == CONTROL('A'))
		prompt->caret = 0;
	else if (key == K_END || key == CONTROL('E'))
		prompt->caret = length;
	else if (key == K_BACKSPACE)
		cut(prompt, before, prompt->caret);
	else if (key == K_DELETE)
		cut(prompt, prompt->caret, after);
	else if (key == CONTROL('W'))
		cut(prompt, word_start(prompt), prompt->caret);
	else if (key == CONTROL('U'))
		cut(prompt, 0, prompt->caret);
	else if (key < K_LEFT && wcwidth(key) > 0 && length < PROMPT_LENGTH)
		insert(prompt, key);
}

void prompt_draw(const struct prompt *prompt, struct pen *pen)
{
	struct pen line = pen_span(pen, pen->x, pen->clip.width - pen->x);
	int length = wcslen(prompt->text);

	line.x = MIN(0, line.clip.width - 2 -
				wcswidth(prompt->text, prompt->caret));
	for (int i = 0; i <= length; i++) {
		line.style.emphasis = i == prompt->caret ? REVERSE : 0;
		pen_glyph(&line, i < length ? prompt->text[i] : L' ');
	}
	pen->x += line.x;
}
