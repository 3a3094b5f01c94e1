// SPDX-License-Identifier: MIT
/* Checks and maps a pool, and turns its program's logging on and off. */
#include "rtmond/sources/user_pool.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "rtmond/core/machine.h"

#define CHUNK_SIZE_MIN 256
#define TRIGGER_COUNT_MAX 4096

/* Reading anything else could raise SIGBUS, or wait on a file system. */
static int check_file(struct pool *pool, int fd, struct error *err)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct statfs system;
	struct stat status;

	if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) ||
	    fstatfs(fd, &system) || system.f_type != TMPFS_MAGIC)
		return error_set(err, -EBADF, "its pool is not a sealed memfd");
	/*
	 * Opening the pool again must not gain access that the program did not
	 * have.
	 */
	if ((fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDWR)
		return error_set(err, -EBADF, "its pool is not writable");
	if (status.st_size < POOL_SIZE_MIN || status.st_size > POOL_SIZE_MAX)
		return error_set(err, -EFBIG,
				 "its pool has %jd bytes, not %luK to %luM",
				 (intmax_t)status.st_size, POOL_SIZE_MIN >> 10,
				 POOL_SIZE_MAX >> 20);
	pool->inode = status.st_ino;
	pool->size = status.st_size;
	return 0;
}

static int map_file(struct pool *pool, int fd, struct error *err)
{
	void *memory;

	pool->fd = machine_reopen(fd, O_RDWR);
	if (pool->fd < 0)
		return error_set(err, -errno, "cannot open its pool: %m");
	memory = mmap(NULL, pool->size, PROT_READ, MAP_SHARED, pool->fd, 0);
	if (memory == MAP_FAILED)
		return error_set(err, -errno, "cannot map its pool: %m");
	pool->shared = memory;
	if (mprotect(memory, sizeof(*pool->shared), PROT_READ | PROT_WRITE))
		return error_set(err, -errno, "cannot map its pool: %m");
	return 0;
}

static bool area_fits(const struct pool *pool, u32 offset, u32 count, u32 size)
{
	return offset >= sizeof(*pool->shared) && offset % sizeof(u64) == 0 &&
	       offset + (u64)count * size <= pool->size;
}

static bool layout_fits(const struct pool *pool,
			const struct pool_header *layout)
{
	return layout->chunk_size >= CHUNK_SIZE_MIN &&
	       layout->chunk_size <= POOL_FILL_EVENT &&
	       layout->chunk_size % sizeof(u64) == 0 && layout->chunk_count &&
	       layout->lane_count <= layout->chunk_count &&
	       area_fits(pool, layout->lanes_offset, layout->lane_count,
			 sizeof(struct pool_lane)) &&
	       area_fits(pool, layout->notes_offset, layout->notes_size, 1) &&
	       layout->trigger_count <= TRIGGER_COUNT_MAX &&
	       (!layout->trigger_count ||
		area_fits(pool, layout->triggers_offset, layout->trigger_count,
			  POOL_TRIGGER_RINGS * sizeof(struct pool_trigger))) &&
	       area_fits(pool, layout->chunks_offset, layout->chunk_count,
			 layout->chunk_size);
}

static int check_header(struct pool *pool, struct error *err)
{
	struct pool_header *layout = &pool->layout;

	if (memcmp(pool->shared->magic, POOL_MAGIC, sizeof(POOL_MAGIC)) != 0)
		return error_set(err, -ENODATA, "its pool has no header");
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	*layout = *pool->shared;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (layout->version != POOL_VERSION &&
	    layout->version != POOL_VERSION_LARGE)
		return error_set(err, -EPROTO,
				 "its pool has version %u; upgrade rtmond",
				 layout->version);
	if (!layout_fits(pool, layout))
		return error_set(err, -EPROTO,
				 "its pool's parts do not fit in it");
	return 0;
}

/* Only a pool that does not give its name needs its program to be alive still. */
static void find_name(struct pool *pool)
{
	char *name;

	memcpy(pool->name, pool->layout.name, sizeof(pool->name) - 1);
	if (*pool->name)
		return;
	name = machine_task_name(pool->pid);
	snprintf(pool->name, sizeof(pool->name), "%s", name);
	free(name);
}

/* A program with no /proc cannot learn its time namespace's offset, but we can. */
static void find_clock_offset(struct pool *pool)
{
	char path[40], *line, *rest;
	s64 seconds;

	if (pool->layout.pid_namespace || pool->pid == NO_TID)
		return;
	snprintf(path, sizeof(path), "/proc/%u/timens_offsets", pool->pid);
	/* "monotonic SECONDS NANOSECONDS" comes first. */
	line = machine_read_line(path);
	seconds = strtoll(line + strcspn(line, " "), &rest, 10);
	pool->clock_offset = seconds * NSEC_PER_SEC + strtoll(rest, NULL, 10);
	if (pool->layout.made_ns)
		pool->layout.made_ns -= pool->clock_offset;
	free(line);
}

int pool_open(struct source *source, const struct pool_offer *offer,
	      struct pool **opened, struct error *err)
{
	struct pool *pool = new_zeroed(struct pool, 1);
	int ret;

	pool->source = source;
	pool->fd = -1;
	pool->slot = -1;
	pool->pid = offer->pid > 0 ? offer->pid : NO_TID;
	pool->uid = offer->uid;
	memcpy(pool->earliest.on, source->recording->start,
	       sizeof(pool->earliest.on));
	pool->drained = pool->now = pool->earliest;

	ret = check_file(pool, offer->fd, err);
	ret = ret ?: map_file(pool, offer->fd, err);
	ret = ret ?: check_header(pool, err);
	/*
	 * The descriptor shares the program's lock, which must end with the
	 * program.
	 */
	close(offer->fd);
	if (ret) {
		pool_close(pool);
		return ret;
	}
	pool->in_namespace = pool_is_in_namespace(pool);
	find_name(pool);
	find_clock_offset(pool);
	*opened = pool;
	return 0;
}

static bool lock_slot(const struct pool *pool, int slot, short type)
{
	struct flock lock = { .l_type = type, .l_start = slot, .l_len = 1 };

	return !fcntl(pool->fd, F_OFD_SETLK, &lock);
}

/* Only a slot's holder touches its bits. */
static void release_slot(struct pool *pool, int slot)
{
	for (int i = 0; i < POOL_CLASSES; i++)
		__atomic_fetch_and(&pool->shared->readers[i], ~(1ULL << slot),
				   __ATOMIC_SEQ_CST);
	lock_slot(pool, slot, F_UNLCK);
}

/* A recorder that was killed leaves its bit set, but not its lock. */
static void release_dead_slots(struct pool *pool)
{
	u64 taken = 0;

	for (int i = 0; i < POOL_CLASSES; i++)
		taken |= load_relaxed(&pool->shared->readers[i]);
	for (int slot = 0; slot < POOL_READERS; slot++)
		if (taken >> slot & 1 && lock_slot(pool, slot, F_WRLCK))
			release_slot(pool, slot);
}

int pool_enable(struct pool *pool, struct error *err)
{
	if (pool->source->recording->clock == RTMON_CLOCK_MONOTONIC)
		store_relaxed(&pool->shared->clock, RTMON_CLOCK_MONOTONIC);
	release_dead_slots(pool);
	for (int slot = 0; slot < POOL_READERS; slot++) {
		if (!lock_slot(pool, slot, F_WRLCK))
			continue;
		pool->slot = slot;
		for (int class = 0; class < POOL_CLASSES; class ++)
			if (pool_wants_class(pool, class))
				__atomic_fetch_or(&pool->shared->readers[class],
						  1ULL << slot,
						  __ATOMIC_SEQ_CST);
		return 0;
	}
	return error_set(err, -EUSERS, "its pool already has %d recordings",
			 POOL_READERS);
}

void pool_disable(struct pool *pool)
{
	if (pool->slot < 0)
		return;
	release_slot(pool, pool->slot);
	pool->slot = -1;
	release_dead_slots(pool);
}

/* Unlike a pid, the lock tells of an exec too, and is never reused. */
bool pool_owner_lives(const struct pool *pool)
{
	struct flock lock = { .l_type = F_WRLCK,
			      .l_start = POOL_OWNER_LOCK,
			      .l_len = 1 };

	return fcntl(pool->fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}

bool pool_is_in_use(const struct pool *pool)
{
	return load_relaxed(&pool->shared->lanes_used);
}

bool pool_is_on_offer(const struct pool *pool)
{
	return load_relaxed(&pool->shared->readers[CLASS_USER]) >= POOL_OFFER;
}

/* Anyone can post a notice about a pool that was never offered. */
void pool_answer(struct pool *pool)
{
	if (pool_is_on_offer(pool))
		pool_count_offer(pool->shared, -POOL_OFFER);
}

void pool_close(struct pool *pool)
{
	pool_disable(pool);
	if (pool->shared)
		munmap(pool->shared, pool->size);
	if (pool->fd >= 0)
		close(pool->fd);
	array_for_each(lane, &pool->lanes) {
		run_free(&lane->run);
		run_free(&lane->name);
	}
	run_free(&pool->notes);
	free(pool->lanes.at);
	free(pool->triggers_taken);
	free(pool->aliases.at);
	free(pool->code.at);
	free(pool);
}
