// SPDX-License-Identifier: MIT
#include "rtmond/sinks/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "rtmond/core/threads.h"

/* A batch is large enough to be cheap, and small enough to free room steadily. */
#define BATCH_BYTES (512 * 1024UL)

int backlog_init(struct backlog *backlog, size_t size, struct error *err)
{
	*backlog = (struct backlog){};
	pthread_mutex_init(&backlog->lock, NULL);
	pthread_cond_init(&backlog->has_work, NULL);
	pthread_cond_init(&backlog->has_room, NULL);
	STAILQ_INIT(&backlog->jobs);
	return arena_init(&backlog->arena, size, err);
}

static void remove_first(struct backlog *backlog)
{
	struct job *job = STAILQ_FIRST(&backlog->jobs);

	STAILQ_REMOVE_HEAD(&backlog->jobs, next);
	backlog->bytes -= sizeof(*job) + job->size;
	arena_free(&backlog->arena, job, sizeof(*job) + job->size);
}

void backlog_destroy(struct backlog *backlog)
{
	while (!STAILQ_EMPTY(&backlog->jobs))
		remove_first(backlog);
	arena_destroy(&backlog->arena);
}

void backlog_add(struct backlog *backlog, enum job_kind kind, int which,
		 const struct iovec parts[2])
{
	size_t size = parts ? parts[0].iov_len + parts[1].iov_len : 0;
	struct job *job;
	bool wake;

	pthread_mutex_lock(&backlog->lock);
	job = arena_alloc(&backlog->arena, sizeof(*job) + size);
	*job = (struct job){ .kind = kind, .which = which, .size = size };
	if (parts)
		memcpy(mempcpy(job->bytes, parts[0].iov_base, parts[0].iov_len),
		       parts[1].iov_base, parts[1].iov_len);
	STAILQ_INSERT_TAIL(&backlog->jobs, job, next);
	backlog->bytes += sizeof(*job) + size;
	wake = backlog->is_released &&
	       (kind != JOB_WRITE || backlog->bytes >= BATCH_BYTES);
	pthread_mutex_unlock(&backlog->lock);
	if (wake)
		pthread_cond_signal(&backlog->has_work);
}

void backlog_release(struct backlog *backlog)
{
	pthread_mutex_lock(&backlog->lock);
	backlog->is_released = true;
	pthread_mutex_unlock(&backlog->lock);
	backlog_wake(backlog);
}

void backlog_wake(struct backlog *backlog)
{
	if (backlog->is_released && backlog_bytes(backlog))
		pthread_cond_signal(&backlog->has_work);
}

size_t backlog_bytes(struct backlog *backlog)
{
	size_t bytes;

	pthread_mutex_lock(&backlog->lock);
	bytes = backlog->bytes;
	pthread_mutex_unlock(&backlog->lock);
	return bytes;
}

/* Jobs that went to the heap for want of room count against the limit too. */
static bool has_room(const struct backlog *backlog, size_t size)
{
	size += sizeof(struct job);
	return !backlog->bytes ||
	       (backlog->bytes + size <= backlog->arena.size &&
		arena_fits(&backlog->arena, size));
}

bool backlog_await_room(struct backlog *backlog, size_t size, s64 timeout_ns)
{
	struct timespec until;
	bool found;

	pthread_mutex_lock(&backlog->lock);
	if (timeout_ns && !has_room(backlog, size)) {
		until = thread_deadline(timeout_ns);
		thread_wait_until(&backlog->has_room, &backlog->lock, &until);
	}
	found = has_room(backlog, size);
	pthread_mutex_unlock(&backlog->lock);
	return found;
}

static bool goes_with(const struct job *job, const struct job *first)
{
	return job && job->kind == JOB_WRITE && first->kind == JOB_WRITE &&
	       job->which == first->which;
}

int backlog_take(struct backlog *backlog, struct job **jobs, int most)
{
	size_t bytes = 0;
	struct job *job;
	int count = 0;

	pthread_mutex_lock(&backlog->lock);
	while (!backlog->is_released || STAILQ_EMPTY(&backlog->jobs))
		pthread_cond_wait(&backlog->has_work, &backlog->lock);
	job = STAILQ_FIRST(&backlog->jobs);
	do {
		jobs[count++] = job;
		bytes += job->size;
		job = STAILQ_NEXT(job, next);
	} while (count < most && bytes < BATCH_BYTES &&
		 goes_with(job, jobs[0]));
	pthread_mutex_unlock(&backlog->lock);
	return count;
}

void backlog_done(struct backlog *backlog, int count)
{
	pthread_mutex_lock(&backlog->lock);
	while (count--)
		remove_first(backlog);
	pthread_mutex_unlock(&backlog->lock);
	pthread_cond_signal(&backlog->has_room);
}
