/* SPDX-License-Identifier: MIT */
/*
 * Runs an importer in a process of its own, for libraries that crash or hang on
 * a damaged file.  It is then run again, to stop short of that place.
 */
#ifndef CONVERT_IMPORT_SHELTER_H
#define CONVERT_IMPORT_SHELTER_H

#include "convert/import/import.h"

struct shelter;

typedef int sheltered_fn(struct import *import, struct shelter *shelter,
			 void *arg, struct error *err);

int shelter_run(struct import *import, sheltered_fn *importer, void *arg,
		const char *library, struct error *err);

/*
 * Call it after each event, with the progress so far.  If it returns false, ask
 * the library for no more, and write the log.
 */
bool shelter_step(struct shelter *shelter, u64 done, u64 whole);

/*
 * Lets the process grow by 1 GiB and @more: the libraries make room for whatever
 * length a damaged field claims.
 */
void shelter_limit_memory(u64 more);

#endif
