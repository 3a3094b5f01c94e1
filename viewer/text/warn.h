/* SPDX-License-Identifier: MIT */
/* Warnings about a log or a trace, on standard error. */
#ifndef TEXT_WARN_H
#define TEXT_WARN_H

#include "lib/log/reader.h"
#include "viewer/symbols/symbols.h"

/* Prints @what straight after @path.  Both may be untrusted text. */
void warn_about(const char *path, const char *what);

/* The rest print nothing if nothing is wrong. */
void warn_of_damage(const char *path, const struct log *log);
/*
 * Warns of a cut, a partial import, damage and a wrong clock.  @flawed says that
 * the import has only just failed in part, and has given its own warning.
 */
void warn_of_log(const char *path, const struct log *log, bool flawed);
/* Warns of the files that the look-ups so far could not use. */
void warn_of_symbols(const struct symbols *symbols);

#endif
