// SPDX-License-Identifier: MIT
/* A thread's first call, which may also be its process's first. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>
#if __GLIBC_PREREQ(2, 35)
#include <sys/rseq.h>
#endif

#include "libtstamp/producer.h"

/* Neither a producer nor NULL, which is a process that has none. */
#define NOT_SET_UP ((struct producer *)&rtmon_process)

struct process_state rtmon_process;

__thread struct thread rtmon_thread
	__attribute__((tls_model("initial-exec"))) = { .producer = NOT_SET_UP };

static struct producer *process_producer(void)
{
	return load_acquire(&rtmon_process.producer);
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

static void set_up(void)
{
	if (!process_producer())
		rtmon_process_set_up();
	/* A handler may have done this just before signals were blocked. */
	if (rtmon_thread.producer != process_producer())
		join(&rtmon_thread, process_producer());
}

/* Runs @step where no handler, cancellation or call of ours can interrupt it. */
static bool run_undisturbed(void (*step)(void))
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

	step();

	barrier();
	thread->setting_up = false;
	pthread_setcancelstate(cancel_state, NULL);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	errno = saved_errno;
	return true;
}

bool rtmon_thread_set_up(void)
{
	return run_undisturbed(set_up);
}

__attribute__((constructor(101))) static void prepare_at_load(void)
{
	run_undisturbed(rtmon_process_prepare);
}
