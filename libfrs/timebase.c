// SPDX-License-Identifier: MIT
#include "libfrs/timebase.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* What devices insist on: eventfd, timerfd and RTC; UIO; a GPIO line. */
#define COUNTER_SIZE 8
#define UIO_SIZE 4
#define GPIO_SIZE 48

int timebase_open_fd(int fd)
{
	struct stat status;
	int own;

	if (fstat(fd, &status) || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY)
		return -EBADF;
	/* Such files are always readable, so they could not give ticks. */
	if (S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode) ||
	    (S_ISREG(status.st_mode) && status.st_size))
		return -EINVAL;
	own = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return own < 0 ? -errno : own;
}

static bool is_stream(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && (S_ISFIFO(status.st_mode) ||
				       S_ISSOCK(status.st_mode) || isatty(fd));
}

void timebase_init(struct timebase *base, struct frs_group *group, int fd)
{
	*base = (struct timebase){
		.group = group,
		.fd = fd,
		.read_size = is_stream(fd) ? 1 : COUNTER_SIZE,
	};
}

static enum timebase_event read_tick(struct timebase *base)
{
	char tick[GPIO_SIZE];
	ssize_t size = read(base->fd, tick, base->read_size);

	if (size > 0)
		return TIMEBASE_TICK;
	if (size < 0 && errno == EINVAL && base->read_size != GPIO_SIZE) {
		base->read_size = base->read_size == COUNTER_SIZE ? UIO_SIZE :
								    GPIO_SIZE;
		return TIMEBASE_NONE;
	}
	return size < 0 && (errno == EAGAIN || errno == EINTR) ?
		       TIMEBASE_NONE :
		       TIMEBASE_FAILED;
}

/* group_wake_dispatcher() sends a signal, which stays pending until we are in ppoll. */
static enum timebase_event wait_for_fd(struct timebase *base, u64 until)
{
	struct pollfd device = { base->fd, POLLIN };
	u64 now = sync_now(), ns = until > now ? until - now : 0;
	struct timespec timeout = { ns / NSEC_PER_SEC, ns % NSEC_PER_SEC };
	sigset_t blocked;

	sigfillset(&blocked);
	sigdelset(&blocked, HOLD_SIGNAL);
	return ppoll(&device, 1, &timeout, &blocked) > 0 ? read_tick(base) :
							   TIMEBASE_NONE;
}

bool timebase_has_user_tick(const struct timebase *base)
{
	return base->group->user_ticks != base->user_ticks_taken;
}

enum timebase_event timebase_wait(struct timebase *base, u32 wakeups, u64 until)
{
	struct frs *master = master_of(base->group);

	if (base->group->source == FRS_INTRSOURCE_FD)
		return master->wakeups == wakeups ? wait_for_fd(base, until) :
						    TIMEBASE_NONE;
	sync_wait(&master->wakeups, wakeups, until);
	return TIMEBASE_NONE;
}
