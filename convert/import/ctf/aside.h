/* SPDX-License-Identifier: MIT */
/* Runs of origins that a translator has none for: samplers, programs, rtmond. */
#ifndef CONVERT_IMPORT_CTF_ASIDE_H
#define CONVERT_IMPORT_CTF_ASIDE_H

#include "lib/ftrace/translator.h"

/* Its runs go where the translator's do, and count in its totals. */
struct aside {
	struct translator *translator;

	/* Private, and zero at first. */
	ARRAY(struct pending_run) flows;
	struct map places;
	size_t held;
};

/* Appends a zeroed record.  The pointer is good until the next call. */
void *aside_add(struct aside *aside, const struct origin *origin, u8 id, u64 ns,
		const void *tail, size_t tail_size);
/* Writes the runs that it holds, and frees them. */
void aside_flush(struct aside *aside);

#endif
