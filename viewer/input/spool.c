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
#include "convert/import/feed.h"

static struct spool_failure copy_feed(struct feed *feed, int file)
{
	struct spool_failure failure = {};
	u64 headroom = headroom_for(file);
	int ret = 0;

	while (!ret && feed_peek(feed, 1)) {
		ret = headroom_write(file, feed->at, feed->end - feed->at,
				     headroom);
		feed->at = feed->end;
	}
	failure.of_writing = ret;
	if (ret < 0)
		error_set(&failure.cause, ret,
			  "is shown in part: %m in %s; set TMPDIR",
			  io_scratch_directory());
	else
		failure.cause = feed->trouble;
	return failure;
}

static _Noreturn void run_copier(struct feed *feed, int file, int news)
{
	struct spool_failure failure;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGINT, SIG_IGN);
	failure = copy_feed(feed, file);
	io_write_all(news, &failure, sizeof(failure));
	/* A closed pipe would end its writer, which may be a tee or a recording. */
	while (read(feed->fd, feed->buffer, FEED_LIMIT) > 0)
		continue;
	_exit(EXIT_SUCCESS);
}

int spool_start(struct spool *spool, struct feed *feed, int file)
{
	int ret = io_write_all(file, feed->at, feed->end - feed->at), ends[2];
	pid_t copier;

	if (ret < 0)
		return ret;
	feed->at = feed->end;
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return -errno;
	copier = fork();
	if (!copier)
		run_copier(feed, file, ends[1]);
	ret = copier < 0 ? -errno : 0;
	close(ends[1]);
	*spool = (struct spool){ .started = true, .news = ends[0] };
	return ret;
}

bool spool_has_ended(struct spool *spool)
{
	ssize_t size;

	if (spool->ended)
		return true;
	size = read(spool->news, &spool->failure, sizeof(spool->failure));
	if (size < 0)
		return false;
	if (!size)
		error_set(
			&spool->failure.cause, 0,
			"is shown in part: the process that read it was killed");
	close(spool->news);
	return spool->ended = true;
}
