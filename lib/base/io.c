// SPDX-License-Identifier: MIT
#include "lib/base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/alloc.h"

int io_write_vector(int fd, struct iovec *parts, int count)
{
	ssize_t done = 0;

	for (;;) {
		for (; count && done >= parts->iov_len; count--, parts++)
			done -= (ssize_t)parts->iov_len;
		if (!count)
			return 0;
		parts->iov_base += done;
		parts->iov_len -= done;
		done = TEMP_FAILURE_RETRY(writev(fd, parts, count));
		if (done >= 0)
			continue;
		if (errno != EAGAIN)
			return -errno;
		/* Whoever shares a standard descriptor may have made it non-blocking. */
		poll(&(struct pollfd){ fd, POLLOUT }, 1, -1);
		done = 0;
	}
}

int io_write_both(int fd, const struct iovec parts[2])
{
	return io_write_vector(fd, (struct iovec[]){ parts[0], parts[1] }, 2);
}

int io_write_all(int fd, const void *bytes, size_t size)
{
	return io_write_both(fd, (struct iovec[]){ { (void *)bytes, size },
						   { "", 0 } });
}

int io_copy_all(int from, int to)
{
	char buffer[65536];
	int ret = 0;

	while (!ret) {
		ssize_t size =
			TEMP_FAILURE_RETRY(read(from, buffer, sizeof(buffer)));

		if (size <= 0)
			return size ? -errno : 0;
		ret = io_write_all(to, buffer, size);
	}
	return ret;
}

const char *io_scratch_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : P_tmpdir;
}

int io_scratch_file(struct error *err)
{
	const char *directory = io_scratch_directory();
	char *path = new_string("%s/rtmon-XXXXXX", directory);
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
