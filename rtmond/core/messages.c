// SPDX-License-Identifier: MIT
#include "rtmond/core/messages.h"

#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/io.h"
#include "rtmond/core/threads.h"

#define ERASE_LINE "\r\033[K"
#define MOST_WAITING (64 * 1024UL)
#define LAST_WAIT_NS (3 * NSEC_PER_SEC)

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	ARRAY(char) waiting;
	bool is_writing;
	bool shows_status;
	bool has_thread;
} messages;

static __attribute__((constructor)) void init_messages(void)
{
	pthread_mutex_init(&messages.lock, NULL);
	pthread_cond_init(&messages.changed, NULL);
}

/* The caller holds the lock, which is dropped for the write. */
static void write_waiting(void)
{
	typeof(messages.waiting) taken = messages.waiting;

	messages.waiting = (typeof(taken)){};
	messages.is_writing = true;
	pthread_mutex_unlock(&messages.lock);
	io_write_all(STDERR_FILENO, taken.at, taken.count);
	free(taken.at);
	pthread_mutex_lock(&messages.lock);
	messages.is_writing = false;
	pthread_cond_broadcast(&messages.changed);
}

static void *write_messages(void *unused)
{
	pthread_mutex_lock(&messages.lock);
	for (;;) {
		while (!messages.waiting.count)
			pthread_cond_wait(&messages.changed, &messages.lock);
		write_waiting();
	}
	return NULL;
}

static bool is_busy(void)
{
	return messages.waiting.count || messages.is_writing;
}

static void await_messages(void)
{
	struct timespec until = thread_deadline(LAST_WAIT_NS);

	pthread_mutex_lock(&messages.lock);
	while (is_busy() &&
	       thread_wait_until(&messages.changed, &messages.lock, &until))
		;
	pthread_mutex_unlock(&messages.lock);
}

int messages_start(struct error *err)
{
	pthread_t thread;
	int ret = thread_start(&thread, write_messages, NULL, err);

	messages.has_thread = !ret;
	atexit(await_messages);
	return ret;
}

/* A status line is of no use later, so it never waits behind anything. */
void messages_put(const char *text, bool is_status)
{
	pthread_mutex_lock(&messages.lock);
	if (is_status ? !is_busy() : messages.waiting.count < MOST_WAITING) {
		if (is_status || messages.shows_status)
			array_append(&messages.waiting, ERASE_LINE,
				     strlen(ERASE_LINE));
		array_append(&messages.waiting, text, strlen(text));
		messages.shows_status = is_status;
		pthread_cond_broadcast(&messages.changed);
	}
	if (!messages.has_thread)
		write_waiting();
	pthread_mutex_unlock(&messages.lock);
}
