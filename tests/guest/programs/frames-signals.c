// SPDX-License-Identifier: MIT
/*
 * The frame scheduler's signals reach a thread that takes them, and kill none.
 * Each way to treat a signal is tried on a controller and on a forked activity.
 */
#include <stdbool.h>
#include <string.h>
#include <sys/frs.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

#include "tests/guest/programs/workload.h"

#define NOBODY 65534

struct manner {
	const char *name;
	void (*early)(void); /* before frs_start or frs_join */
	void (*late)(void); /* after it */
	bool (*receive)(void); /* returns whether all went as it should */
};

/* The receiver and the thread that causes its signal take turns. */
static volatile struct {
	pid_t receiver;
	bool is_ready, is_sent;
} * shared;

static const struct manner *manner;
static frs_t *frs;
static int tested, signal_fd;
static volatile sig_atomic_t caught;

static void nothing(void)
{
}

static void count(int signal)
{
	caught++;
}

static void catch (void)
{
	signal(tested, count);
}

static void catch_once(void)
{
	sysv_signal(tested, count);
}

static void uncatch(void)
{
	signal(tested, SIG_DFL);
}

static sigset_t only(int signal)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	return set;
}

static void block(void)
{
	sigset_t set = only(tested);

	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void block_all(void)
{
	sigset_t set;

	sigfillset(&set);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void unblock(void)
{
	sigset_t set = only(tested);

	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void block_all_for_signalfd(void)
{
	sigset_t set = only(tested);

	block_all();
	signal_fd = MUST(signalfd(-1, &set, SFD_NONBLOCK));
}

static void drop_privilege(void)
{
	MUST(seteuid(NOBODY));
}

static void leave_proc_behind(void)
{
	MUST(chroot("/sys"));
}

static bool survive(void)
{
	shared->is_ready = true;
	while (!shared->is_sent)
		usleep(1000);
	return true;
}

static bool survive_unblocking(void)
{
	survive();
	unblock();
	return true;
}

static bool has_caught(void)
{
	return survive() && caught;
}

static bool has_pending(void)
{
	sigset_t set = only(tested);

	return survive() &&
	       sigtimedwait(&set, NULL, &(struct timespec){}) == tested;
}

static bool has_in_signalfd(void)
{
	struct signalfd_siginfo info;

	return survive() && read(signal_fd, &info, sizeof(info)) > 0;
}

static bool wait_for(int signal)
{
	sigset_t set = only(signal);

	pthread_sigmask(SIG_BLOCK, &set, NULL);
	shared->is_ready = true;
	return sigtimedwait(&set, NULL, &(struct timespec){ 20 }) == signal;
}

static bool wait_for_it(void)
{
	return wait_for(tested);
}

static bool wait_for_another(void)
{
	return wait_for(SIGWINCH);
}

static const struct manner manners[] = {
	{ "no handler", nothing, nothing, survive },
	{ "a handler", catch, nothing, has_caught },
	{ "a late handler", nothing, catch, has_caught },
	{ "a one-shot handler", catch_once, nothing, has_caught },
	{ "a handler taken away", catch, uncatch, survive },
	{ "blocked", block, nothing, has_pending },
	{ "blocked late", nothing, block, has_pending },
	{ "unblocked again", block, unblock, survive },
	{ "all blocked", block_all, nothing, has_pending },
	{ "all blocked for a moment", nothing, block_all, survive_unblocking },
	{ "a late signalfd", nothing, block_all_for_signalfd, has_in_signalfd },
	{ "in sigwait", block, nothing, wait_for_it },
	{ "in a late sigwait", nothing, nothing, wait_for_it },
	{ "in sigwait for another", nothing, nothing, wait_for_another },
	{ "in sigwait with a new uid", block, drop_privilege, wait_for_it },
	{ "chrooted, no handler", nothing, leave_proc_behind, survive },
	{ "chrooted, a handler", catch, leave_proc_behind, has_caught },
	{ "chrooted, in sigwait", block, leave_proc_behind, wait_for_it },
};

/* The receiver shares the sender's CPU and outranks it, so it is asleep by now. */
static void await_receiver(void)
{
	while (!shared->is_ready)
		usleep(1000);
}

static void release_receiver(void)
{
	shared->is_sent = true;
	kill(shared->receiver, SIGWINCH);
}

static _Noreturn void *never_yield(void *unused)
{
	block_all();
	MUST(frs_enqueue(frs, gettid(), 0, FRS_DISC_RT));
	MUST(frs_join(frs));
	for (;;)
		pause();
}

static void *cause_errors(void *unused)
{
	frs_overrun_info_t counts = {};
	pid_t activity;

	block_all();
	await_receiver();
	MUST(frs_readqueue(frs, 0, &activity));
	while (!counts.overruns || counts.overruns + counts.underruns < 3) {
		usleep(1000);
		MUST(frs_userintr(frs));
		MUST(frs_getattr(frs, 0, activity, FRS_ATTR_OVERRUNS, &counts));
	}
	release_receiver();
	return NULL;
}

static _Noreturn void receive(void)
{
	manner->late();
	_exit(!manner->receive());
}

/* An activity needs its privilege until frs_join has made it real-time. */
static bool has_joined(void)
{
	pid_t activity;

	return MUST(frs_getqueuelen(frs, 0)) &&
	       MUST(frs_readqueue(frs, 0, &activity)) &&
	       MUST(sched_getscheduler(activity)) != SCHED_OTHER;
}

static int try_controller(void)
{
	frs_signal_info_t signals = { tested, tested };

	frs = frs_create_master(0, FRS_INTRSOURCE_USER, 0, 1, 0);
	MUST(frs_setattr(frs, 0, 0, FRS_ATTR_SIGNALS, &signals));
	shared->receiver = getpid();
	spawn(never_yield, NULL);
	while (!has_joined())
		usleep(1000);
	spawn(cause_errors, NULL);
	fifo(1);
	manner->early();
	MUST(frs_start(frs));
	receive();
}

static int try_forked_activity(void)
{
	pid_t child;
	int status;

	frs = frs_create_master(0, FRS_INTRSOURCE_USER, 0, 1, 0);
	child = MUST(fork());
	if (!child) {
		MUST(frs_enqueue(frs, getpid(), 0, FRS_DISC_RT));
		MUST(frs_start(frs));
		manner->early();
		MUST(frs_join(frs));
		receive();
	}
	shared->receiver = child;
	await_receiver();
	MUST(frs_premove(frs, 0, child));
	release_receiver();
	MUST(waitpid(child, &status, 0));
	return !!status;
}

static int fails(int (*trial)(void), const char *who, int signal)
{
	pid_t child;
	int status;

	tested = signal;
	shared->is_ready = shared->is_sent = false;
	child = MUST(fork());
	if (!child)
		_exit(trial());
	MUST(waitpid(child, &status, 0));
	if (status)
		warnx("%s, %s: status %#x", who, manner->name, status);
	return !!status;
}

int main(void)
{
	size_t trials = 0;
	int failures = 0;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pin(0);
	for (; trials < sizeof(manners) / sizeof(*manners); trials++) {
		manner = &manners[trials];
		failures += fails(try_controller, "controller", SIGUSR2);
		failures += fails(try_forked_activity, "activity", SIGRTMIN);
	}
	printf("%d failures in %zu\n", failures, 2 * trials);
	return !!failures;
}
