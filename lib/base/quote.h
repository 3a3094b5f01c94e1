/* SPDX-License-Identifier: MIT */
/* Words that a shell reads back unchanged, and that a terminal shows safely. */
#ifndef BASE_QUOTE_H
#define BASE_QUOTE_H

#include <stdbool.h>

/* Whether @text starts with one of ASCII's, or a C1 control in UTF-8. */
bool is_control_character(const char *text);

/* Replaces each of those with '?'. */
void hide_control_characters(char *text);

/* Both return a string to free.  @words ends with NULL. */
char *shell_quote(const char *word);
char *shell_join(const char *const *words);

#endif
