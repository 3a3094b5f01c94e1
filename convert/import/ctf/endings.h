/* SPDX-License-Identifier: MIT */
/* Judges whether a stream that ends with a whole packet was cut there. */
#ifndef CONVERT_IMPORT_CTF_ENDINGS_H
#define CONVERT_IMPORT_CTF_ENDINGS_H

#include "convert/import/ctf/cursor.h"

/* Both report the flaw that they find.  This one needs only the stream itself. */
bool ctf_ends_too_soon(const struct ctf_cursor *cursor);
/* Call this one when all the streams have ended. */
bool ctf_ends_before_others(const struct ctf_cursor *cursor);

#endif
