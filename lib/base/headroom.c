// SPDX-License-Identifier: MIT
#include "lib/base/headroom.h"

#include <errno.h>
#include <sys/statvfs.h>

#include "lib/base/io.h"

#define MOST_HEADROOM (256ULL << 20)
#define DISK_SHARE 20

/* A file system with no limit, such as ramfs, has no blocks. */
static bool measure_disk(int fd, struct statvfs *disk)
{
	return !fstatvfs(fd, disk) && disk->f_blocks;
}

u64 headroom_for(int fd)
{
	struct statvfs disk;
	u64 blocks;

	if (!measure_disk(fd, &disk))
		return 0;
	blocks = MIN(disk.f_blocks / DISK_SHARE, disk.f_bavail / 2);
	return MIN(blocks * disk.f_frsize, MOST_HEADROOM);
}

int headroom_write(int fd, const void *bytes, size_t size, u64 headroom)
{
	struct statvfs disk;

	if (measure_disk(fd, &disk) &&
	    (u64)disk.f_bavail * disk.f_frsize < headroom + size)
		return -ENOSPC;
	return io_write_all(fd, bytes, size);
}
