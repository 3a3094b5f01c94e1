// SPDX-License-Identifier: MIT
#include "lib/base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/alloc.h"

int write_both(int fd, const struct iovec parts[2])
{
	struct iovec left[] = { parts[0], parts[1] };

	while (left[0].iov_len || left[1].iov_len) {
		ssize_t done = TEMP_FAILURE_RETRY(writev(fd, left, 2));

		if (done < 0)
			return -errno;
		for (int i = 0; i < 2; i++) {
			size_t part = done < left[i].iov_len ? done :
							       left[i].iov_len;

			left[i].iov_base += part;
			left[i].iov_len -= part;
			done -= (ssize_t)part;
		}
	}
	return 0;
}

int write_all(int fd, const void *bytes, size_t size)
{
	return write_both(fd, (struct iovec[]){ { (void *)bytes, size },
						{ "", 0 } });
}

int copy_all(int from, int to)
{
	char buffer[65536];
	int ret = 0;

	while (!ret) {
		ssize_t size =
			TEMP_FAILURE_RETRY(read(from, buffer, sizeof(buffer)));

		if (size <= 0)
			return size ? -errno : 0;
		ret = write_all(to, buffer, size);
	}
	return ret;
}

const char *scratch_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : P_tmpdir;
}

int scratch_file(struct error *err)
{
	const char *directory = scratch_directory();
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
