/* SPDX-License-Identifier: MIT */
/*
 * The work that waits for the disk, in order.  One thread adds jobs, and another
 * does them.
 */
#ifndef RTMOND_SINKS_BACKLOG_H
#define RTMOND_SINKS_BACKLOG_H

#include <pthread.h>
#include <sys/queue.h>
#include <sys/uio.h>

#include "rtmond/sinks/arena.h"

enum job_kind {
	JOB_OPEN,
	JOB_WRITE,
	JOB_CLOSE,
	JOB_SAY_READY, /* @which is the descriptor */
	JOB_END,
};

struct job {
	STAILQ_ENTRY(job) next;
	enum job_kind kind;
	int which; /* of the recording's logs */
	size_t size;
	u8 bytes[];
};

struct backlog {
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_room;
	struct arena arena;
	STAILQ_HEAD(, job) jobs;
	size_t bytes;
	bool is_released; /* until then, no job is given out */
};

int backlog_init(struct backlog *backlog, size_t size, struct error *err);
void backlog_destroy(struct backlog *backlog);

/* This never waits: a job with no room goes on the heap.  @parts may be NULL. */
void backlog_add(struct backlog *backlog, enum job_kind kind, int which,
		 const struct iovec parts[2]);
void backlog_release(struct backlog *backlog);
/* Jobs are left to gather until this is called, or until there are many. */
void backlog_wake(struct backlog *backlog);
size_t backlog_bytes(struct backlog *backlog);
/* Returns whether a job of @size has room, after waiting up to @timeout_ns. */
bool backlog_await_room(struct backlog *backlog, size_t size, s64 timeout_ns);

/*
 * Waits for a job, and returns how many it has put in @jobs: one, or writes to
 * one log.  They stay in the backlog until they are done.
 */
int backlog_take(struct backlog *backlog, struct job **jobs, int most);
void backlog_done(struct backlog *backlog, int count);

#endif
