/* SPDX-License-Identifier: MIT */
/* Times as people type them. */
#ifndef BASE_TIMES_H
#define BASE_TIMES_H

#include "lib/base/base.h"

/* Exactly, to the nanosecond. */
bool parse_seconds(const char *text, s64 *ns);
/* Seconds, or a number with one of the units h, min, s, ms, us and ns. */
bool parse_duration(const char *text, s64 *ns);

#endif
