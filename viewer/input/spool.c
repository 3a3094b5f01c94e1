// SPDX-License-Identifier: MIT
#include "viewer/input/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/base/headroom.h"
#include "lib/base/io.h"
#include "convert/import/byte_reader.h"

static struct spool_failure copy_input(struct byte_reader *in, int file)
{
	struct spool_failure failure = {};
	u64 headroom = headroom_for(file);
	int ret = 0;

	while (!ret && byte_reader_peek(in, 1)) {
		ret = headroom_write(file, in->at, in->end - in->at, headroom);
		in->at = in->end;
	}
	failure.of_writing = ret;
	if (ret < 0)
		error_set(&failure.cause, ret,
			  "is shown in part: %m in %s; set TMPDIR",
			  io_scratch_directory());
	else
		failure.cause = in->failure;
	return failure;
}

static _Noreturn void run_copier(struct byte_reader *in, int file,
				 int result_pipe)
{
	struct spool_failure failure;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGINT, SIG_IGN);
	failure = copy_input(in, file);
	io_write_all(result_pipe, &failure, sizeof(failure));
	/* A closed pipe would end its writer, which may be a tee or a recording. */
	while (read(in->fd, in->buffer, BYTE_READER_LIMIT) > 0)
		continue;
	_exit(EXIT_SUCCESS);
}

int spool_start(struct spool *spool, struct byte_reader *in, int file)
{
	int ret = io_write_all(file, in->at, in->end - in->at), ends[2];
	pid_t copier;

	if (ret < 0)
		return ret;
	in->at = in->end;
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return -errno;
	copier = fork();
	if (!copier)
		run_copier(in, file, ends[1]);
	ret = copier < 0 ? -errno : 0;
	close(ends[1]);
	*spool = (struct spool){ .started = true, .result_pipe = ends[0] };
	return ret;
}

bool spool_has_ended(struct spool *spool)
{
	ssize_t size;

	if (spool->ended)
		return true;
	size = read(spool->result_pipe, &spool->failure,
		    sizeof(spool->failure));
	if (size < 0)
		return false;
	if (!size)
		error_set(
			&spool->failure.cause, 0,
			"is shown in part: the process that read it was killed");
	close(spool->result_pipe);
	return spool->ended = true;
}
