// SPDX-License-Identifier: MIT
#include "viewer/input.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/log/copy.h"

#define STANDARD_INPUT "/dev/stdin"

/* It has no name, so it goes when rtview does. */
static int new_scratch(struct error *err)
{
	const char *directory = getenv("TMPDIR") ?: P_tmpdir;
	char *path = new_string("%s/rtview-XXXXXX", directory);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		fd = error_set(err, -errno,
			       "cannot make a temporary file in %s: %m",
			       directory);
	else
		unlink(path);
	free(path);
	return fd;
}

/* Returns once something has come: until then, ssh may need the terminal. */
static int copy_in_background(int scratch)
{
	char first[4096];
	ssize_t size = read(STDIN_FILENO, first, sizeof(first));
	int ret = size < 0 ? -errno : write_all(scratch, first, size);
	pid_t copier = ret < 0 ? 0 : fork();

	if (ret < 0 || copier)
		return copier < 0 ? -errno : ret;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGINT, SIG_IGN);
	_exit(copy_all(STDIN_FILENO, scratch) < 0);
}

static int take_standard_input(struct request *request, bool live,
			       struct error *err)
{
	struct stat status;
	int scratch, ret;

	request->path = "standard input";
	request->file = STANDARD_INPUT;
	request->took_input = true;
	if (isatty(STDIN_FILENO))
		return error_set(
			err, -EINVAL,
			"standard input is a terminal: pipe a log to it");
	if (!fstat(STDIN_FILENO, &status) && S_ISREG(status.st_mode))
		return 0;
	scratch = new_scratch(err);
	if (scratch < 0)
		return scratch;
	ret = live ? copy_in_background(scratch) :
		     copy_all(STDIN_FILENO, scratch);
	if (ret < 0)
		return error_set(
			err, ret,
			"cannot copy standard input to a temporary file: %m");
	if (live)
		request->follow = "";
	dup2(scratch, STDIN_FILENO);
	return close(scratch);
}

static int join(struct request *request, char *const *names, size_t count,
		struct error *err)
{
	struct log **logs = new_zeroed(struct log *, count);
	int scratch = new_scratch(err), ret = MIN(scratch, 0);

	for (size_t i = 0; !ret && i < count; i++)
		ret = log_open(names[i], &logs[i], err);
	ret = ret   ?:
		      log_copy(logs, count, scratch, &(struct copy_options){},
			       err);
	for (size_t i = 0; i < count; i++) {
		if (!ret && log_status(logs[i]).damaged_chunks) {
			report_damage(names[i], logs[i]);
			request->damaged = true;
		}
		log_close(logs[i]);
	}
	free(logs);
	request->path = new_string("%s and %zu more", names[0], count - 1);
	request->file = new_string("/proc/self/fd/%d", scratch);
	return ret;
}

int input_prepare(struct request *request, char *const *names, bool live,
		  struct error *err)
{
	size_t count = 1;

	while (names[count])
		count++;
	if (count > 1 && request->follow)
		return error_set(err, -EINVAL, "--follow takes one log");
	if (count > 1)
		return join(request, names, count, err);
	if (!strcmp(names[0], "-"))
		return take_standard_input(request, live, err);
	request->path = request->file = names[0];
	return 0;
}
