// SPDX-License-Identifier: MIT
/*
 * Gives a process its pool.  That is made and offered when the library loads,
 * before the program can chroot, install a seccomp filter or use up its
 * descriptors.  A child of fork has to do it at its first call.
 */
#include <errno.h>
#include <rtmon/mailbox.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>
#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#else
#define __libc_single_threaded false
#endif

#include "lib/base/sizes.h"
#include "libtstamp/producer.h"

static struct producer_settings settings;

/* A child inherits this pool's descriptor, and fork does not wipe the pointer. */
static struct producer *latest;

static void read_size(const char *text)
{
	u64 size = 0;
	int ret = size_parse(text, &size);

	memcpy(settings.size_text, text,
	       strnlen(text, sizeof(settings.size_text)));
	if (ret == -EINVAL) {
		settings.size_fault = POOL_SIZE_UNREADABLE;
		return;
	}
	if (ret || size > POOL_SIZE_MAX) {
		settings.size_fault = POOL_SIZE_TOO_LARGE;
		size = POOL_SIZE_MAX;
	} else if (size < POOL_SIZE_MIN) {
		settings.size_fault = POOL_SIZE_TOO_SMALL;
		size = POOL_SIZE_MIN;
	}
	settings.pool_size = size;
}

/* This is done at load, since a call may interrupt setenv or follow clearenv. */
static void read_settings(void)
{
	static bool is_read;
	const char *socket, *size;

	if (is_read)
		return;
	socket = secure_getenv(GREETING_VARIABLE);
	size = secure_getenv(POOL_SIZE_VARIABLE);
	if (socket && strlen(socket) < sizeof(settings.socket))
		memcpy(settings.socket, socket, strlen(socket));
	if (size && *size)
		read_size(size);
	is_read = true;
}

static struct producer *new_producer(void)
{
	struct producer *producer = mmap(NULL, sizeof(*producer),
					 PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return producer == MAP_FAILED ? NULL : producer;
}

static bool is_recorded(const struct producer *producer)
{
	return load_relaxed(&producer->pool->readers[CLASS_USER]) ||
	       load_relaxed(&producer->pool->readers[CLASS_FRAMESCHED]);
}

/*
 * Until the first call, little of the pool stays mapped: a program that never
 * logs, or that calls mlockall first, does not have the rest counted against it.
 */
void rtmon_process_prepare(void)
{
	struct producer *producer;

	read_settings();
	/* An earlier constructor may have made the first call. */
	producer = rtmon_process.producer ? NULL : new_producer();
	if (!producer)
		return;
	if (rtmon_pool_create(producer, &settings)) {
		munmap(producer, sizeof(*producer));
		return;
	}
	producer->is_from_load = true;
	rtmon_offer(producer, settings.socket, 0);
	rtmon_note_mappings(producer);
	rtmon_pool_trim(producer, producer->size,
			POOL_PAGES_AT_LOAD * (size_t)getpagesize());
	store_release(&latest, producer);
	store_release(&rtmon_process.at_load, producer);
}

/* Under a seccomp filter, any system call that can be done without is a risk. */
static bool is_filtered(void)
{
	int mode = prctl(PR_GET_SECCOMP);

	return mode > 0 || (mode < 0 && errno != EINVAL);
}

/* A file capability or a change of uid closes /proc to the program's own user. */
static bool is_hidden(void)
{
	return prctl(PR_GET_DUMPABLE) != 1;
}

/* This frees a descriptor for a child whose parent had used them all. */
static void close_inherited(void)
{
	struct producer *old = load_acquire(&latest);

	if (old && old->pid != getpid() && compare_swap(&latest, old, NULL) &&
	    rtmon_pool_is_open(old))
		close(old->fd);
}

static int make_pool(struct producer *producer)
{
	int ret;

	close_inherited();
	ret = rtmon_pool_create(producer, &settings);
	if (ret)
		return ret;
	rtmon_offer(producer, settings.socket, 0);
	rtmon_note_mappings(producer);
	return 0;
}

/*
 * The pool from the load is used if it can be.  One that nobody records is
 * offered again, for a recorder that has come since and cannot see it in /proc.
 * If the program has closed its descriptor, that takes a new pool.
 */
static int find_pool(struct producer *producer, const struct producer *at_load,
		     bool filtered)
{
	/* A smaller pool may fit the limit on locked memory where that does not. */
	if (!at_load || rtmon_pool_map_again(producer, at_load))
		return make_pool(producer);
	if (filtered || is_recorded(producer))
		return 0;
	if (rtmon_pool_is_open(producer)) {
		rtmon_offer(producer, settings.socket, 0);
		return 0;
	}
	rtmon_pool_trim(producer, producer->size, 0);
	producer->is_from_load = false;
	return make_pool(producer) ? rtmon_pool_map_again(producer, at_load) :
				     0;
}

static void discard(struct producer *producer)
{
	rtmon_pool_trim(producer, producer->size, 0);
	if (!producer->is_from_load && rtmon_pool_is_open(producer))
		close(producer->fd);
	munmap(producer, sizeof(*producer));
}

/* An offer needs only @scratch's buffer, which one thread at a time may use. */
static void report_failure(struct producer *scratch, int error)
{
	rtmon_show_failure(error);
	if (!scratch ||
	    __atomic_exchange_n(&scratch->is_noting, true, __ATOMIC_ACQUIRE))
		return;
	rtmon_offer(scratch, settings.socket, error);
	store_release(&scratch->is_noting, false);
}

/*
 * No thread may wait for another, so those that race here each map a pool, and
 * all but one throw theirs away.
 */
void rtmon_process_set_up(void)
{
	const struct producer *at_load = load_acquire(&rtmon_process.at_load);
	bool filtered = is_filtered();
	struct producer *producer = new_producer();
	int ret;

	if (!producer) {
		report_failure(load_acquire(&latest), errno);
		return;
	}
	read_settings();
	ret = find_pool(producer, at_load, filtered);
	if (ret) {
		report_failure(producer, -ret);
		munmap(producer, sizeof(*producer));
		return;
	}
	rtmon_pool_prefault(producer);
	if (!compare_swap(&rtmon_process.producer, NULL, producer)) {
		discard(producer);
		return;
	}
	store_release(&latest, producer);
	rtmon_show_failure(!filtered && is_hidden() ? FAILURE_HIDDEN : 0);
	/* The header stays, for a thread that is still racing. */
	if (at_load)
		rtmon_pool_trim(at_load,
				POOL_PAGES_AT_LOAD * (size_t)getpagesize(),
				getpagesize());
	if (producer->is_from_load && !filtered)
		rtmon_note_mappings(producer);
}

/*
 * Notes code from dlopen, in a program that may be gone before rtmond can look.
 * In a child of fork, a thread of the parent's may hold the linker's lock.
 */
__attribute__((destructor(101))) static void note_last_mappings(void)
{
	struct producer *producer = load_acquire(&rtmon_process.producer);

	if (producer && is_recorded(producer) &&
	    (rtmon_process.at_load || __libc_single_threaded))
		rtmon_note_libraries(producer);
}
