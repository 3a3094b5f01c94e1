/* SPDX-License-Identifier: MIT */
/*
 * Reads as one the copies of a stream that a directory may hold, whole or in
 * part.  The library joins only intact copies, of streams that have an id.
 */
#ifndef CONVERT_IMPORT_CTF_COPIES_H
#define CONVERT_IMPORT_CTF_COPIES_H

#include "convert/import/ctf/cursor.h"

/* Sets each cursor's original.  Call it when each has its first item. */
void ctf_copies_find(struct ctf_merge *merge);
/* Whether no copy of the stream has given the cursor's item, or made it untrue. */
bool ctf_copies_admit(const struct ctf_merge *merge, struct ctf_cursor *cursor);

#endif
