// SPDX-License-Identifier: MIT
/* Each misuse of the frame scheduler fails with its errno.  Run it as root. */
#include <fcntl.h>
#include <string.h>
#include <sys/frs.h>
#include <sys/resource.h>

#include "tests/guest/programs/workload.h"

#define NOBODY 65534
#define NO_SUCH_TID (1 << 22)

#define FAILS(call, error) (errno = 0, judge((call) == -1, error, #call))
#define REFUSES(call, error) (errno = 0, judge(!(call), error, #call))

static int failures;

static void judge(int has_failed, int error, const char *call)
{
	if (has_failed && errno == error)
		return;
	warnx("%s gave errno %d, not %d", call, has_failed ? errno : 0, error);
	failures++;
}

static frs_t *stepped(int cpu, int minors, int slaves)
{
	return frs_create_master(cpu, FRS_INTRSOURCE_USER, 0, minors, slaves);
}

static void in_child(void (*function)(void))
{
	pid_t child = MUST(fork());
	int status;

	if (!child) {
		function();
		_exit(failures);
	}
	MUST(waitpid(child, &status, 0));
	failures += status != 0;
}

static void create_badly(void)
{
	int file = MUST(open("/proc/self/exe", O_RDONLY));

	REFUSES(stepped(-1, 1, 0), EINVAL);
	REFUSES(stepped(999, 1, 0), EINVAL);
	REFUSES(stepped(1, 0, 0), EINVAL);
	REFUSES(stepped(1, FRS_MAX_MINORS + 1, 0), EINVAL);
	REFUSES(stepped(1, 1, -1), EINVAL);
	REFUSES(stepped(1, 1, 999), EINVAL);
	REFUSES(frs_create_master(1, 99, 0, 1, 0), EINVAL);
	REFUSES(frs_create_master(1, FRS_INTRSOURCE_CCTIMER, 0, 1, 0), EINVAL);
	REFUSES(frs_create_master(1, FRS_INTRSOURCE_FD, 999, 1, 0), EBADF);
	REFUSES(frs_create_master(1, FRS_INTRSOURCE_FD, file, 1, 0), EINVAL);
	REFUSES(frs_create_slave(2, NULL), EINVAL);
}

static void take_a_taken_cpu(void)
{
	REFUSES(stepped(1, 1, 0), EBUSY);
}

static void misuse_slaves(void)
{
	frs_t *master = stepped(1, 1, 1), *slave;

	take_a_taken_cpu();
	in_child(take_a_taken_cpu);
	REFUSES(frs_create_slave(1, master), EBUSY);
	REFUSES(frs_create_slave(999, master), EINVAL);
	slave = frs_create_slave(2, master);
	REFUSES(frs_create_slave(0, slave), EINVAL);
	REFUSES(frs_create_slave(0, master), ENOSPC);
	MUST(frs_enqueue(master, gettid(), 0, FRS_DISC_RT));
	FAILS(frs_enqueue(slave, gettid(), 0, FRS_DISC_RT), EBUSY);
	MUST(frs_destroy(slave));
	FAILS(frs_start(master), ECANCELED);
	MUST(frs_destroy(master));
}

static void misuse_queues(frs_t *frs)
{
	pid_t self = gettid();

	FAILS(frs_join(frs), EINVAL);
	FAILS(frs_yield(), EINVAL);
	FAILS(frs_enqueue(frs, self, 2, FRS_DISC_RT), EINVAL);
	FAILS(frs_enqueue(frs, self, -1, FRS_DISC_RT), EINVAL);
	FAILS(frs_enqueue(frs, self, 0, 0), EINVAL);
	FAILS(frs_enqueue(frs, self, 0, FRS_DISC_CONT), EINVAL);
	FAILS(frs_enqueue(frs, self, 0, FRS_DISC_RT | FRS_DISC_BACKGROUND),
	      EINVAL);
	FAILS(frs_enqueue(frs, -1, 0, FRS_DISC_RT), EINVAL);
	FAILS(frs_enqueue(frs, NO_SUCH_TID, 0, FRS_DISC_RT), ESRCH);
	FAILS(frs_pinsert(frs, 0, self, FRS_DISC_RT, 1), ESRCH);
	FAILS(frs_premove(frs, 0, self), ESRCH);
	FAILS(frs_premove(frs, 2, self), EINVAL);
	FAILS(frs_getqueuelen(frs, 2), EINVAL);
	FAILS(frs_readqueue(frs, 0, NULL), EINVAL);
	MUST(frs_enqueue(frs, self, 0, FRS_DISC_RT));
	FAILS(frs_enqueue(frs, self, 0, FRS_DISC_RT), EEXIST);
	/* It has not joined, and SIGRTMIN would kill it. */
	MUST(frs_premove(frs, 0, self));
}

static void misuse_attributes(frs_t *frs)
{
	frs_recv_info_t no_time = { MFBERM_EXTENDFRAME_STEAL };
	frs_recv_info_t no_mode = { 99 };
	frs_signal_info_t no_signal = { .sig_overrun = 999 }, signals;
	frs_overrun_info_t counts;

	FAILS(frs_setattr(frs, 0, 0, FRS_ATTR_RECOVERY, &no_time), EINVAL);
	FAILS(frs_setattr(frs, 0, 0, FRS_ATTR_RECOVERY, &no_mode), EINVAL);
	FAILS(frs_setattr(frs, 0, 0, FRS_ATTR_SIGNALS, &no_signal), EINVAL);
	no_signal.sig_overrun = SIGKILL;
	FAILS(frs_setattr(frs, 0, 0, FRS_ATTR_SIGNALS, &no_signal), EINVAL);
	FAILS(frs_setattr(frs, 0, 0, FRS_ATTR_OVERRUNS, &counts), EINVAL);
	FAILS(frs_getattr(frs, 0, 1, FRS_ATTR_OVERRUNS, &counts), ESRCH);
	FAILS(frs_getattr(frs, 2, 1, FRS_ATTR_OVERRUNS, &counts), EINVAL);
	FAILS(frs_getattr(frs, 0, 0, 99, &counts), EINVAL);
	FAILS(frs_getattr(frs, 0, 0, FRS_ATTR_SIGNALS, NULL), EINVAL);
	MUST(frs_getattr(frs, 0, 0, FRS_ATTR_SIGNALS, &signals));
	if (memcmp(&signals,
		   &(frs_signal_info_t){ SIGUSR1, SIGUSR2, 0, SIGRTMIN },
		   sizeof(signals)) != 0)
		errx(1, "the default signals are wrong");
}

static void misuse_control(frs_t *frs)
{
	FAILS(frs_start(NULL), EINVAL);
	FAILS(frs_userintr(frs), EINVAL);
	FAILS(frs_stop(frs), EINVAL);
	FAILS(frs_resume(frs), EINVAL);
	MUST(frs_start(frs));
	FAILS(frs_start(frs), EALREADY);
	MUST(frs_destroy(frs));
	FAILS(frs_destroy(frs), EINVAL);
	FAILS(frs_userintr(frs), EINVAL);
	FAILS(frs_join(frs), EINVAL);

	frs = frs_create_master(1, FRS_INTRSOURCE_CCTIMER, 100000, 1, 0);
	MUST(frs_start(frs));
	FAILS(frs_userintr(frs), EINVAL);
	MUST(frs_destroy(frs));
}

static int shared_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512];
	int count = 0;

	while (fgets(line, sizeof(line), maps))
		count += !!strstr(line, "/dev/zero");
	fclose(maps);
	return count;
}

static void use_after_release(void)
{
	frs_t *first = stepped(1, 1, 0);
	int before = shared_mappings();

	MUST(frs_destroy(first));
	for (int i = 0; i < 20; i++)
		MUST(frs_destroy(stepped(1, FRS_MAX_MINORS, 0)));
	if (shared_mappings() > before)
		errx(1, "destroyed schedulers keep their memory");
	FAILS(frs_start(first), EINVAL);
	FAILS(frs_destroy(first), EINVAL);
}

static void become_nobody(rlim_t priority)
{
	MUST(setrlimit(RLIMIT_RTPRIO, &(struct rlimit){ priority, priority }));
	MUST(setuid(NOBODY));
}

static void lack_privilege(void)
{
	become_nobody(0);
	REFUSES(stepped(1, 1, 0), EPERM);
}

static void get_by_on_a_limit(void)
{
	struct sched_param param;
	frs_t *frs;

	become_nobody(20);
	frs = stepped(1, 1, 0);
	MUST(frs_enqueue(frs, gettid(), 0, FRS_DISC_RT));
	MUST(frs_start(frs));
	MUST(frs_join(frs));
	MUST(sched_getparam(0, &param));
	failures += param.sched_priority != 19;
	FAILS(frs_join(frs), EBUSY);
	MUST(frs_destroy(frs));
	FAILS(frs_yield(), ECANCELED);
	MUST(sched_getparam(0, &param));
	failures += param.sched_priority != 0;
}

int main(void)
{
	frs_t *frs;

	create_badly();
	misuse_slaves();
	frs = stepped(1, 2, 0);
	misuse_queues(frs);
	misuse_attributes(frs);
	misuse_control(frs);
	use_after_release();
	in_child(lack_privilege);
	in_child(get_by_on_a_limit);
	printf("%d failures\n", failures);
	return !!failures;
}
