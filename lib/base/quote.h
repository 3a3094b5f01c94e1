/* SPDX-License-Identifier: MIT */
/* Words that a shell reads back unchanged, and that a terminal shows safely. */
#ifndef BASE_QUOTE_H
#define BASE_QUOTE_H

/* Replaces ASCII's, and the C1 controls in UTF-8, with '?'. */
void quote_hide_controls(char *text);

/* Both return a string to free.  @words ends with NULL. */
char *quote_shell_word(const char *word);
char *quote_shell_words(const char *const *words);

#endif
