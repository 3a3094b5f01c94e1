/* SPDX-License-Identifier: MIT */
/* Takes apart the lines that the service sends. */
#ifndef RTMOND_CLIENT_REPLY_H
#define RTMOND_CLIENT_REPLY_H

#include "lib/base/error.h"

/* If @line is @verb, or that and a space, returns what follows; else NULL. */
char *reply_after_verb(char *line, const char *verb);
/* Returns the number after " @key=" in @line, or 0. */
u64 reply_number(const char *line, const char *key);
/* Describes an "error" line's @rest.  -EINVAL is for wrong usage alone. */
int reply_error(char *rest, struct error *err);

#endif
