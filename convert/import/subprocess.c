// SPDX-License-Identifier: MIT
#include "convert/import/subprocess.h"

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
/* A hang is measured in CPU time, so that a slow disk is not taken for one. */
#define HANG_SECONDS 30
#define BASE_MEMORY (1UL << 30)

/* This is in memory that the parent and the child share. */
struct subprocess {
	struct import *import;
	void *arg;
	u64 steps;
	u64 last_step;
	bool finished;
	bool flawed;
	int result;
	struct error err;
};

static void reset_watchdog(void)
{
	setitimer(ITIMER_VIRTUAL,
		  &(struct itimerval){ .it_value.tv_sec = HANG_SECONDS }, NULL);
}

bool subprocess_step(struct subprocess *subprocess, u64 done, u64 whole)
{
	if (++subprocess->steps % STEPS_BETWEEN_LOOKS == 0) {
		reset_watchdog();
		import_progress(subprocess->import, done, whole);
	}
	return subprocess->steps < subprocess->last_step;
}

void subprocess_limit_memory(u64 more)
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

static _Noreturn void run_child(struct subprocess *subprocess,
				subprocess_fn *importer)
{
	struct import *import = subprocess->import;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	/* A library's complaints must not get into a report. */
	must(freopen("/dev/null", "w", stdout));
	reset_watchdog();
	subprocess->result =
		importer(import, subprocess, subprocess->arg, &subprocess->err);
	import_hide_progress(import);
	subprocess->flawed = import->flawed;
	subprocess->finished = true;
	_exit(EXIT_SUCCESS);
}

static int attempt(struct subprocess *subprocess, subprocess_fn *importer,
		   u64 last_step, struct error *err)
{
	int log = subprocess->import->log;
	pid_t child;

	subprocess->steps = 0;
	subprocess->last_step = last_step;
	child = ftruncate(log, lseek(log, 0, SEEK_SET)) ?: fork();
	if (child < 0)
		return error_set(err, -errno, "cannot be imported: %m");
	if (!child)
		run_child(subprocess, importer);
	waitpid(child, NULL, 0);
	return 0;
}

static int run_twice(struct subprocess *subprocess, subprocess_fn *importer,
		     const char *library, struct error *err)
{
	int ret = attempt(subprocess, importer, UINT64_MAX, err);

	if (!ret && !subprocess->finished && subprocess->steps) {
		import_flaw(subprocess->import,
			    "is cut short or damaged: %s fails after %" PRIu64
			    " events",
			    library, subprocess->steps);
		ret = attempt(subprocess, importer, subprocess->steps, err);
	}
	if (!ret && !subprocess->finished)
		return error_set(err, -EINVAL,
				 "is cut short or damaged: %s fails on it",
				 library);
	subprocess->import->flawed |= subprocess->flawed;
	if (!ret)
		*err = subprocess->err;
	return ret ?: subprocess->result;
}

int subprocess_run(struct import *import, subprocess_fn *importer, void *arg,
		   const char *library, struct error *err)
{
	struct subprocess *subprocess = mmap(NULL, sizeof(*subprocess),
					     PROT_READ | PROT_WRITE,
					     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ret;

	if (subprocess == MAP_FAILED)
		return error_set(err, -errno, "cannot be imported: %m");
	subprocess->import = import;
	subprocess->arg = arg;
	ret = run_twice(subprocess, importer, library, err);
	munmap(subprocess, sizeof(*subprocess));
	return ret;
}
