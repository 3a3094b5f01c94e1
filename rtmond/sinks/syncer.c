// SPDX-License-Identifier: MIT
#include "rtmond/sinks/syncer.h"

#include <fcntl.h>

#include "rtmond/core/threads.h"

/* A crash may lose at most 5 s of a log.  The rest of that is for a slow disk. */
#define SYNC_PERIOD_NS (2 * NSEC_PER_SEC)
/* The files that wait to be finished are limited, since each holds a descriptor. */
#define MOST_CLOSED 32

/* Only this thread takes a file off the list, so its place keeps while unlocked. */
static void for_each_open_file(struct syncer *syncer,
			       void (*fn)(struct log_file *file))
{
	struct log_file *file;

	TAILQ_FOREACH(file, &syncer->files, next) {
		pthread_mutex_unlock(&syncer->lock);
		fn(file);
		pthread_mutex_lock(&syncer->lock);
	}
}

/* With all the data under way, one commit of a journal serves every file. */
static void start_writeback(struct log_file *file)
{
	if (!file->is_stream)
		sync_file_range(file->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static void finish_one(struct syncer *syncer)
{
	struct log_file *file = TAILQ_FIRST(&syncer->files);

	while (!file->is_closed)
		file = TAILQ_NEXT(file, next);
	TAILQ_REMOVE(&syncer->files, file, next);
	pthread_mutex_unlock(&syncer->lock);
	log_file_finish(file);
	pthread_mutex_lock(&syncer->lock);
	syncer->closed--;
	pthread_cond_broadcast(&syncer->changed);
}

static void *run_syncer(void *arg)
{
	struct timespec due = thread_deadline(SYNC_PERIOD_NS);
	struct syncer *syncer = arg;

	pthread_mutex_lock(&syncer->lock);
	while (syncer->closed || !syncer->ending) {
		if (syncer->closed) {
			finish_one(syncer);
		} else if (TAILQ_EMPTY(&syncer->files)) {
			pthread_cond_wait(&syncer->changed, &syncer->lock);
			due = thread_deadline(SYNC_PERIOD_NS);
		} else if (!thread_wait_until(&syncer->changed, &syncer->lock,
					      &due)) {
			due = thread_deadline(SYNC_PERIOD_NS);
			for_each_open_file(syncer, start_writeback);
			for_each_open_file(syncer, log_file_sync);
		}
	}
	pthread_mutex_unlock(&syncer->lock);
	return NULL;
}

int syncer_start(struct syncer *syncer, struct error *err)
{
	*syncer = (struct syncer){};
	pthread_mutex_init(&syncer->lock, NULL);
	pthread_cond_init(&syncer->changed, NULL);
	TAILQ_INIT(&syncer->files);
	return thread_start(&syncer->thread, run_syncer, syncer, err);
}

void syncer_add(struct syncer *syncer, struct log_file *file)
{
	pthread_mutex_lock(&syncer->lock);
	TAILQ_INSERT_TAIL(&syncer->files, file, next);
	pthread_cond_broadcast(&syncer->changed);
	pthread_mutex_unlock(&syncer->lock);
}

void syncer_close(struct syncer *syncer, struct log_file *file)
{
	pthread_mutex_lock(&syncer->lock);
	file->is_closed = true;
	syncer->closed++;
	pthread_cond_broadcast(&syncer->changed);
	while (syncer->closed > MOST_CLOSED)
		pthread_cond_wait(&syncer->changed, &syncer->lock);
	pthread_mutex_unlock(&syncer->lock);
}

void syncer_end(struct syncer *syncer)
{
	pthread_mutex_lock(&syncer->lock);
	syncer->ending = true;
	pthread_cond_broadcast(&syncer->changed);
	pthread_mutex_unlock(&syncer->lock);
	pthread_join(syncer->thread, NULL);
}
