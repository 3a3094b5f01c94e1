/* SPDX-License-Identifier: MIT */
/*
 * Builds runs for the origins that a translator lacks: samplers, programs and
 * rtmond.
 */
#ifndef CONVERT_IMPORT_CTF_EXTRA_RUNS_H
#define CONVERT_IMPORT_CTF_EXTRA_RUNS_H

#include "lib/ftrace/translator.h"

/* The runs go where the translator's do, and count in its totals. */
struct extra_runs {
	struct translator *translator;

	/* Private, and zero at first. */
	ARRAY(struct pending_run) flows;
	struct map places;
	size_t held;
};

/* Appends a zeroed record.  The pointer is good until the next call. */
void *extra_runs_add(struct extra_runs *extra, const struct origin *origin,
		     u8 id, u64 ns, const void *tail, size_t tail_size);
/* Writes the runs that are held, and frees them. */
void extra_runs_flush(struct extra_runs *extra);

#endif
