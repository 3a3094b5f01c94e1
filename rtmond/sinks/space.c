// SPDX-License-Identifier: MIT
#include "rtmond/sinks/space.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "rtmond/core/memory.h"

/* A margin is left for the file system's metadata, and for other programs. */
#define MARGIN_SHARE 100
#define LARGEST_MARGIN (16UL << 20)

static struct space space_on_disk(const struct statfs *disk)
{
	u64 unit = disk->f_frsize, available = disk->f_bavail * unit;
	u64 margin = MIN(disk->f_blocks * unit / MARGIN_SHARE, LARGEST_MARGIN);

	/* ramfs and some FUSE file systems give no size. */
	if (!disk->f_blocks)
		return (struct space){ UINT64_MAX, "" };
	return (struct space){ available - MIN(available, margin),
			       disk->f_bfree > disk->f_bavail ?
				       ", but for the blocks reserved for root" :
				       "" };
}

struct space space_left(int fd)
{
	struct statfs disk = {};
	struct space space;
	u64 memory;

	fstatfs(fd, &disk);
	space = space_on_disk(&disk);
	if (disk.f_type != TMPFS_MAGIC && disk.f_type != RAMFS_MAGIC)
		return space;
	/* Such files are memory that killing rtmond would not give back. */
	memory = disk.f_type == RAMFS_MAGIC ? memory_spare_unmovable() :
					      memory_spare();
	if (memory < space.bytes)
		return (struct space){
			memory, ", which is in memory that programs need"
		};
	return space;
}
