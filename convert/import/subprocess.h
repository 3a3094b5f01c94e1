/* SPDX-License-Identifier: MIT */
/*
 * Runs an importer in a process of its own, for libraries that crash or hang on
 * a damaged file.  After a crash the importer is run again, and stops short of
 * that place.
 */
#ifndef CONVERT_IMPORT_SUBPROCESS_H
#define CONVERT_IMPORT_SUBPROCESS_H

#include "convert/import/import.h"

struct subprocess;

typedef int subprocess_fn(struct import *import, struct subprocess *subprocess,
			  void *arg, struct error *err);

int subprocess_run(struct import *import, subprocess_fn *importer, void *arg,
		   const char *library, struct error *err);

/*
 * Call it after each event, with the progress so far.  If it returns false, ask
 * the library for no more, and write the log.
 */
bool subprocess_step(struct subprocess *subprocess, u64 done, u64 whole);

/*
 * Lets the process grow by 1 GiB and @more: the libraries make room for whatever
 * length a damaged field claims.
 */
void subprocess_limit_memory(u64 more);

#endif
