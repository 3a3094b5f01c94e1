/* SPDX-License-Identifier: MIT */
/* Takes out of a log all that events.def does not mark safe. */
#ifndef LOG_REDACT_H
#define LOG_REDACT_H

#include "lib/log/dictionary.h"

#define FACT_REDACTED "redacted"

bool fact_is_safe(const char *key);

/* In place.  Returns the new size. */
size_t redact(const struct dictionary *dictionary, u8 *records, size_t size);

/* Tells those who read a redacted log which fields it no longer has. */
void redact_dictionary(struct dictionary *dictionary);

#endif
