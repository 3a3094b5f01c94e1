// SPDX-License-Identifier: MIT
#include "convert/import/shelter.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEPS_BETWEEN_LOOKS 4096
/* Of the CPU's time, so that a slow disk is not taken for a hang. */
#define HANG_SECONDS 30
#define BASE_MEMORY (1UL << 30)

/* Both processes see it. */
struct shelter {
	struct import *import;
	void *arg;
	u64 steps;
	u64 last_step;
	bool finished;
	bool flawed;
	int result;
	struct error err;
};

static void feed_watchdog(void)
{
	setitimer(ITIMER_VIRTUAL,
		  &(struct itimerval){ .it_value.tv_sec = HANG_SECONDS }, NULL);
}

bool shelter_step(struct shelter *shelter, u64 done, u64 whole)
{
	if (++shelter->steps % STEPS_BETWEEN_LOOKS == 0) {
		feed_watchdog();
		import_progress(shelter->import, done, whole);
	}
	return shelter->steps < shelter->last_step;
}

void shelter_limit_memory(u64 more)
{
	FILE *usage = fopen("/proc/self/statm", "re");
	struct rlimit limit;
	u64 pages;

	if (!usage)
		return;
	if (fscanf(usage, "%*u %*u %*u %*u %*u %" SCNu64, &pages) == 1 &&
	    !getrlimit(RLIMIT_DATA, &limit)) {
		limit.rlim_cur = MIN(pages * getpagesize() + BASE_MEMORY + more,
				     limit.rlim_max);
		setrlimit(RLIMIT_DATA, &limit);
	}
	fclose(usage);
}

static _Noreturn void run_child(struct shelter *shelter, sheltered_fn *importer)
{
	struct import *import = shelter->import;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	/* A library's complaints must not get into a report. */
	must(freopen("/dev/null", "w", stdout));
	feed_watchdog();
	shelter->result =
		importer(import, shelter, shelter->arg, &shelter->err);
	import_hide_progress(import);
	shelter->flawed = import->flawed;
	shelter->finished = true;
	_exit(EXIT_SUCCESS);
}

static int attempt(struct shelter *shelter, sheltered_fn *importer,
		   u64 last_step, struct error *err)
{
	int log = shelter->import->log;
	pid_t child;

	shelter->steps = 0;
	shelter->last_step = last_step;
	child = ftruncate(log, lseek(log, 0, SEEK_SET)) ?: fork();
	if (child < 0)
		return error_set(err, -errno, "cannot be imported: %m");
	if (!child)
		run_child(shelter, importer);
	waitpid(child, NULL, 0);
	return 0;
}

static int run_twice(struct shelter *shelter, sheltered_fn *importer,
		     const char *library, struct error *err)
{
	int ret = attempt(shelter, importer, UINT64_MAX, err);

	if (!ret && !shelter->finished && shelter->steps) {
		import_flaw(shelter->import,
			    "is cut short or damaged: %s fails after %" PRIu64
			    " events",
			    library, shelter->steps);
		ret = attempt(shelter, importer, shelter->steps, err);
	}
	if (!ret && !shelter->finished)
		return error_set(err, -EINVAL,
				 "is cut short or damaged: %s fails on it",
				 library);
	shelter->import->flawed |= shelter->flawed;
	if (!ret)
		*err = shelter->err;
	return ret ?: shelter->result;
}

int shelter_run(struct import *import, sheltered_fn *importer, void *arg,
		const char *library, struct error *err)
{
	struct shelter *shelter = mmap(NULL, sizeof(*shelter),
				       PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ret;

	if (shelter == MAP_FAILED)
		return error_set(err, -errno, "cannot be imported: %m");
	shelter->import = import;
	shelter->arg = arg;
	ret = run_twice(shelter, importer, library, err);
	munmap(shelter, sizeof(*shelter));
	return ret;
}
