/* SPDX-License-Identifier: MIT */
/*
 * The thread that gets logs onto the disk.  A sync can take seconds, during
 * which the writer goes on filling the page cache.
 */
#ifndef RTMOND_SINKS_SYNCER_H
#define RTMOND_SINKS_SYNCER_H

#include "rtmond/sinks/log_file.h"

struct syncer {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	TAILQ_HEAD(, log_file) files; /* oldest first */
	unsigned int closed; /* of those */
	bool ending;
};

int syncer_start(struct syncer *syncer, struct error *err);

/* From now on the syncer syncs @file regularly. */
void syncer_add(struct syncer *syncer, struct log_file *file);
/* Hands @file over to be finished.  Waits if too many others are ahead of it. */
void syncer_close(struct syncer *syncer, struct log_file *file);

/* Waits until every file is finished.  All must have been closed. */
void syncer_end(struct syncer *syncer);

#endif
