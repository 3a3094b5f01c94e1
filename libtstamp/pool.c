// SPDX-License-Identifier: MIT
/* Makes a process's pool. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libtstamp/producer.h"

#define DEFAULT_SIZE (8UL << 20)

#define NOTES_SIZE (32 * 1024)

/* Each ring of triggers has one for every so many bytes of pool, within bounds. */
#define BYTES_PER_TRIGGER (32 * 1024)
#define TRIGGERS_MIN 32
#define TRIGGERS_MAX 1024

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
static int map_largest(struct producer *producer, size_t size,
		       enum pool_size_fault *fault)
{
	rlim_t file_limit = limit_of(RLIMIT_FSIZE);

	/* Growing a file past this limit would raise SIGXFSZ. */
	if (size > file_limit) {
		size = file_limit;
		*fault = POOL_SIZE_FILE_LIMIT;
	}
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
		*fault = errno == EAGAIN ? POOL_SIZE_LOCK_LIMIT :
					   POOL_SIZE_NO_MEMORY;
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
void rtmon_pool_prefault(const struct producer *producer)
{
	volatile u8 *bytes = (void *)producer->pool;

	/* The producer is newly mapped, so it shows MCL_FUTURE. */
	if (!is_locked(&rtmon_process) && !is_locked((void *)producer))
		return;
	mlock(producer->pool, producer->size);
	/* Another thread may be logging already, so no byte may change. */
	for (size_t at = 0; at < producer->size; at += getpagesize())
		__atomic_fetch_or(&bytes[at], 0, __ATOMIC_RELAXED);
}

static void lay_out(struct pool_header *pool, size_t size)
{
	size_t lanes_size, triggers_size;

	/* Each lane holds a chunk back; the other half keeps going round. */
	pool->lane_count = (size - NOTES_SIZE) / CHUNK_SIZE / 2;
	lanes_size = pool->lane_count * sizeof(struct pool_lane);
	pool->trigger_count =
		MIN(MAX(size / BYTES_PER_TRIGGER, TRIGGERS_MIN), TRIGGERS_MAX);
	triggers_size = sizeof(struct pool_trigger) * POOL_TRIGGER_RINGS *
			pool->trigger_count;
	/* A small pool has no chunks to spare, so its triggers displace notes. */
	pool->notes_size = pool->trigger_count == TRIGGERS_MIN ?
				   NOTES_SIZE - triggers_size :
				   NOTES_SIZE;

	pool->lanes_offset = sizeof(*pool);
	pool->notes_offset = pool->lanes_offset + lanes_size;
	pool->triggers_offset = pool->notes_offset + pool->notes_size;
	pool->chunks_offset =
		roundup(pool->triggers_offset + triggers_size, CHUNK_SIZE);
	pool->chunk_size = CHUNK_SIZE;
	pool->chunk_count = (size - pool->chunks_offset) / CHUNK_SIZE;
}

static void find_parts(struct producer *producer)
{
	struct pool_header *pool = producer->pool;

	producer->lanes = (void *)pool + pool->lanes_offset;
	producer->lane_count = pool->lane_count;
	producer->notes = (void *)pool + pool->notes_offset;
	producer->notes_size = pool->notes_size;
	producer->triggers = (void *)pool + pool->triggers_offset;
	producer->trigger_count = pool->trigger_count;
	producer->chunks = (void *)pool + pool->chunks_offset;
	producer->chunk_count = pool->chunk_count;
}

static void describe(struct producer *producer)
{
	struct pool_header *pool = producer->pool;
	struct stat namespace;

	producer->pid = getpid();
	pool->version = producer->size > POOL_VERSION_1_SIZE_MAX ?
				POOL_VERSION_LARGE :
				POOL_VERSION;
	pool->classes = BIT(CLASS_USER) | BIT(CLASS_FRAMESCHED);
	pool->pid = producer->pid;
	pool->made_ns = monotonic_now(producer);
	prctl(PR_GET_NAME, pool->name);
	if (!stat("/proc/self/ns/pid", &namespace))
		pool->pid_namespace = namespace.st_ino;
	/* rtmond may find the pool through /proc at any moment. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	memcpy(pool->magic, POOL_MAGIC, sizeof(pool->magic));
}

int rtmon_pool_create(struct producer *producer,
		      const struct producer_settings *settings)
{
	enum pool_size_fault fault = settings->size_fault;
	/* These open files, so they go before the pool takes the last descriptor. */
	enum rtmon_clock clock = rtmon_clock_choose();
	int ret;

	producer->clock_offset = rtmon_clock_offset();
	producer->fd = open_memfd();
	if (producer->fd < 0)
		return -errno;
	ret = map_largest(producer, settings->pool_size ?: default_size(),
			  &fault);
	if (ret)
		goto err_close;
	ret = seal(producer);
	if (ret)
		goto err_unmap;
	lay_out(producer->pool, producer->size);
	find_parts(producer);
	producer->pool->clock = clock;
	if (*settings->size_text)
		producer->pool->size_fault =
			settings->pool_size ? fault : settings->size_fault;
	memcpy(producer->pool->size_setting, settings->size_text,
	       sizeof(settings->size_text));
	describe(producer);
	return 0;

err_unmap:
	munmap(producer->pool, producer->size);
err_close:
	close(producer->fd);
	return ret;
}

void rtmon_pool_trim(const struct producer *producer, size_t mapped,
		     size_t kept)
{
	if (mapped > kept)
		munmap((void *)producer->pool + kept, mapped - kept);
}

/* An old size of 0 maps shared memory a second time, and needs no descriptor. */
int rtmon_pool_map_again(struct producer *producer,
			 const struct producer *trimmed)
{
	void *pool = mremap(trimmed->pool, 0, trimmed->size, MREMAP_MAYMOVE);

	if (pool == MAP_FAILED)
		return -errno;
	*producer = *trimmed;
	producer->is_noting = false;
	producer->pool = pool;
	find_parts(producer);
	return 0;
}

/* The descriptor's number may by now be one of the program's own. */
bool rtmon_pool_is_open(const struct producer *producer)
{
	struct stat status;

	return !fstat(producer->fd, &status) &&
	       status.st_ino == producer->inode &&
	       status.st_dev == producer->device;
}
