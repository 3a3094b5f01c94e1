// SPDX-License-Identifier: MIT
/* A thread's first call, which may also be its process's first. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <unistd.h>
#if __GLIBC_PREREQ(2, 35)
#include <sys/rseq.h>
#endif

#include "libtstamp/producer.h"

/* Neither a producer nor NULL, which is a process that has none. */
#define NOT_SET_UP ((struct producer *)&rtmon_process)

struct process rtmon_process;

__thread struct thread rtmon_thread
	__attribute__((tls_model("initial-exec"))) = { .producer = NOT_SET_UP };

static struct {
	bool is_read;
	char socket[sizeof(((struct sockaddr_un *)NULL)->sun_path)];
	size_t pool_size; /* 0 for the default */
} settings;

static size_t parse_size(const char *text)
{
	char *unit;
	u64 size = strtoull(text, &unit, 10);

	size = MIN(size, POOL_SIZE_MAX);
	if (!strcmp(unit, "K"))
		size <<= 10;
	else if (!strcmp(unit, "M"))
		size <<= 20;
	else if (*unit)
		return 0;
	return MIN(size, POOL_SIZE_MAX);
}

/* At load time, since the first call may interrupt setenv or follow clearenv. */
__attribute__((constructor(101))) static void read_settings(void)
{
	const char *socket = secure_getenv(GREETING_VARIABLE);
	const char *size = secure_getenv("RTMON_POOL_SIZE");

	if (socket && strlen(socket) < sizeof(settings.socket))
		memcpy(settings.socket, socket, strlen(socket));
	if (size)
		settings.pool_size = parse_size(size);
	settings.is_read = true;
}

static struct producer *process_producer(void)
{
	return load_acquire(&rtmon_process.producer);
}

static bool is_recorded(const struct producer *producer)
{
	return load_relaxed(&producer->pool->readers[CLASS_USER]);
}

static bool publish(struct producer *producer)
{
	static struct producer *latest; /* fork does not wipe this one */
	struct producer *inherited;

	if (!compare_swap(&rtmon_process.producer, NULL, producer))
		return false;
	inherited = __atomic_exchange_n(&latest, producer, __ATOMIC_ACQ_REL);
	if (inherited)
		rtmon_pool_close(inherited);
	return true;
}

/*
 * No thread may wait for another, so those that race here each make and offer
 * a pool, and all but one throw theirs away.
 */
static void set_up_process(void)
{
	struct producer *producer = mmap(NULL, sizeof(*producer),
					 PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int ret;

	if (producer == MAP_FAILED)
		return;
	if (!settings.is_read)
		read_settings();
	ret = rtmon_pool_create(producer, settings.pool_size);
	rtmon_offer(producer, settings.socket, -ret);
	if (ret)
		goto err_unmap;
	if (is_recorded(producer))
		rtmon_note_mappings(producer);
	if (publish(producer))
		return;

	rtmon_pool_destroy(producer);
err_unmap:
	munmap(producer, sizeof(*producer));
}

/* Code from dlopen, in a program that may be gone before rtmond can look. */
__attribute__((destructor(101))) static void note_last_mappings(void)
{
	struct producer *producer = process_producer();

	if (producer && is_recorded(producer))
		rtmon_note_mappings(producer);
}

static const s32 *find_cpu_number(void)
{
	static const s32 unknown = -1;

#ifdef RSEQ_SIG
	const struct rseq *area = __builtin_thread_pointer() + __rseq_offset;

	if (__rseq_size)
		return (const s32 *)&area->cpu_id;
#endif
	return &unknown;
}

static void join(struct thread *thread, struct producer *producer)
{
	static const struct pool_header never_recorded;

	thread->producer = producer;
	thread->pool = producer ? producer->pool : &never_recorded;
	if (!producer)
		return;
	thread->tid = gettid();
	thread->cpu = find_cpu_number();
	prctl(PR_GET_NAME, thread->comm);
	for (int class = 0; class < CLASSES_LOGGED; class ++)
		for (int i = 0; i < NESTING_LEVELS; i++)
			thread->writers[class][i] =
				(struct writer){ .epoch = NO_EPOCH };
	thread->writers[0][0].lane =
		rtmon_lane_for_new_thread(producer, thread->tid);
	/* Faults in the vDSO's pages, which mlockall leaves out. */
	monotonic_now(producer);
}

static void set_up(struct thread *thread)
{
	if (!process_producer())
		set_up_process();
	/* A handler may have done this just before signals were blocked. */
	if (thread->producer != process_producer())
		join(thread, process_producer());
}

bool rtmon_thread_set_up(void)
{
	struct thread *thread = &rtmon_thread;
	int saved_errno = errno, cancel_state;
	sigset_t all, blocked;

	/* A program may log from its own wrapper of mmap or open. */
	if (thread->setting_up)
		return false;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &blocked);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	thread->setting_up = true;
	barrier();

	set_up(thread);

	barrier();
	thread->setting_up = false;
	pthread_setcancelstate(cancel_state, NULL);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	errno = saved_errno;
	return true;
}
