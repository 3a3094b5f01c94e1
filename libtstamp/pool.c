// SPDX-License-Identifier: MIT
/* Makes a process's pool. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libtstamp/producer.h"

#define DEFAULT_SIZE (8UL << 20)

static rlim_t limit_of(int resource)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(resource, &limit);
	return limit.rlim_cur;
}

/* Leaves a program that could call mlockall the room to do so. */
static size_t default_size(void)
{
	rlim_t half = limit_of(RLIMIT_MEMLOCK) / 2;

	return geteuid() && half >= DEFAULT_SIZE / 8 ? MIN(half, DEFAULT_SIZE) :
						       DEFAULT_SIZE;
}

/* A daemon that has closed its standard streams must not print into the pool. */
static int open_memfd(void)
{
	int fd = memfd_create(POOL_MEMFD_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	int moved;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	return moved;
}

/* Under mlockall, a smaller pool may fit the limit where this one does not. */
static int map_largest(struct producer *producer, size_t size)
{
	/* Growing a file past this limit would raise SIGXFSZ. */
	size = MIN(size, limit_of(RLIMIT_FSIZE));
	errno = EFBIG;
	for (; size >= POOL_SIZE_MIN; size /= 2) {
		producer->size = size - size % getpagesize();
		if (ftruncate(producer->fd, (off_t)producer->size))
			break;
		producer->pool = mmap(NULL, producer->size,
				      PROT_READ | PROT_WRITE, MAP_SHARED,
				      producer->fd, 0);
		if (producer->pool != MAP_FAILED)
			return 0;
	}
	return -errno;
}

/*
 * Ties the pool to this process and no child.  The lock lasts as long as the
 * mapping, even if the descriptor is closed.
 */
static int seal(struct producer *producer)
{
	struct flock alive = { .l_type = F_RDLCK,
			       .l_start = POOL_OWNER_LOCK,
			       .l_len = 1 };
	struct stat status;

	if (madvise(&rtmon_process, sizeof(rtmon_process), MADV_WIPEONFORK) ||
	    madvise(producer->pool, producer->size, MADV_DONTFORK) ||
	    fcntl(producer->fd, F_ADD_SEALS,
		  F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) ||
	    fcntl(producer->fd, F_OFD_SETLK, &alive) ||
	    fstat(producer->fd, &status))
		return -errno;
	producer->device = status.st_dev;
	producer->inode = status.st_ino;
	return 0;
}

/* MS_INVALIDATE does nothing but refuse a locked page. */
static bool is_locked(void *page)
{
	return msync(page, 1, MS_INVALIDATE) && errno == EBUSY;
}

/*
 * An earlier MCL_CURRENT, or MCL_ONFAULT, would leave the pool to fault.  Other
 * programs pay only for the pages that they come to use.
 */
static void prefault_if_locked(const struct producer *producer)
{
	if (!is_locked(&rtmon_process) && !is_locked(producer->pool))
		return;
	mlock(producer->pool, producer->size);
	for (size_t at = 0; at < producer->size; at += getpagesize())
		store_relaxed((u8 *)producer->pool + at, 0);
}

static void lay_out(struct producer *producer)
{
	struct pool_header *pool = producer->pool;
	size_t lanes_size;

	/* Each lane holds a chunk back; the other half keeps going round. */
	pool->lane_count = (producer->size - NOTES_SIZE) / CHUNK_SIZE / 2;
	lanes_size = pool->lane_count * sizeof(struct pool_lane);
	pool->lanes_offset = sizeof(*pool);
	pool->notes_offset = pool->lanes_offset + lanes_size;
	pool->notes_size = NOTES_SIZE;
	pool->chunks_offset =
		roundup(pool->notes_offset + NOTES_SIZE, CHUNK_SIZE);
	pool->chunk_size = CHUNK_SIZE;
	pool->chunk_count = (producer->size - pool->chunks_offset) / CHUNK_SIZE;

	producer->lanes = (void *)pool + pool->lanes_offset;
	producer->lane_count = pool->lane_count;
	producer->notes = (void *)pool + pool->notes_offset;
	producer->chunks = (void *)pool + pool->chunks_offset;
	producer->chunk_count = pool->chunk_count;
}

static void describe(struct producer *producer)
{
	struct pool_header *pool = producer->pool;
	struct stat namespace;

	producer->pid = getpid();
	producer->clock_offset = rtmon_clock_offset();
	pool->version = POOL_VERSION;
	pool->classes = BIT(CLASS_USER) | BIT(CLASS_FRAMESCHED);
	pool->clock = rtmon_clock_choose();
	pool->pid = producer->pid;
	if (!stat("/proc/self/ns/pid", &namespace))
		pool->pid_namespace = namespace.st_ino;
	/* rtmond may find the pool through /proc at any moment. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	memcpy(pool->magic, POOL_MAGIC, sizeof(pool->magic));
}

int rtmon_pool_create(struct producer *producer, size_t size)
{
	int ret;

	producer->fd = open_memfd();
	if (producer->fd < 0)
		return -errno;
	ret = map_largest(producer,
			  size ? MAX(size, POOL_SIZE_MIN) : default_size());
	if (ret)
		goto err_close;
	ret = seal(producer);
	if (ret)
		goto err_unmap;
	prefault_if_locked(producer);
	lay_out(producer);
	describe(producer);
	return 0;

err_unmap:
	munmap(producer->pool, producer->size);
err_close:
	close(producer->fd);
	return ret;
}

/* The descriptor's number may by now be one of the program's own. */
void rtmon_pool_close(const struct producer *producer)
{
	struct stat status;

	if (!fstat(producer->fd, &status) && status.st_ino == producer->inode &&
	    status.st_dev == producer->device)
		close(producer->fd);
}

void rtmon_pool_destroy(struct producer *producer)
{
	munmap(producer->pool, producer->size);
	rtmon_pool_close(producer);
}
