// SPDX-License-Identifier: MIT
#include "viewer/index/store.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/base/headroom.h"
#include "lib/base/io.h"

#define WRITE_SIZE (256 * 1024UL)
#define LOADED_LIMIT (64UL * 1024 * 1024 / STORE_BLOCK)

struct store_footer {
	u64 blocks;
	u64 seal; /* a hash of the blocks' checksums, seeded with the key */
};

static u64 bytes_in_file(const struct store *store)
{
	return (u64)store->sums.count * STORE_BLOCK;
}

static u64 store_size(const struct store *store)
{
	return bytes_in_file(store) + store->pending.count;
}

static u32 sum_of_block(const u8 *block)
{
	return XXH3_64bits(block, STORE_BLOCK);
}

static u64 seal_of(const struct store *store, u64 key)
{
	return XXH3_64bits_withSeed(store->sums.at,
				    store->sums.count * sizeof(u32), key);
}

static u64 available_memory(void)
{
	FILE *file = fopen("/proc/meminfo", "re");
	u64 kib = UINT64_MAX / 1024;
	char line[128];

	if (!file)
		return UINT64_MAX;
	while (fgets(line, sizeof(line), file) &&
	       sscanf(line, "MemAvailable: %" SCNu64, &kib) != 1)
		continue;
	fclose(file);
	return kib * 1024;
}

/*
 * The index goes on in memory, but only in half of what is available: the viewer
 * must not make the kernel kill the program that is being studied.
 */
static void give_up_disk(struct store *store, int error)
{
	store->disk_error = error;
	store->memory_limit = available_memory() / 2;
}

void store_init(struct store *store, int fd)
{
	*store = (struct store){ .fd = MAX(fd, -1) };
	if (fd < 0)
		give_up_disk(store, fd);
	else
		store->headroom = headroom_for(fd);
}

static bool read_sums(struct store *store, u64 key)
{
	struct store_footer footer;
	struct stat file;
	off_t end;

	if (fstat(store->fd, &file) < 0)
		return false;
	end = file.st_size - (off_t)sizeof(footer);
	if (pread(store->fd, &footer, sizeof(footer), end) != sizeof(footer) ||
	    !footer.blocks ||
	    footer.blocks != end / (STORE_BLOCK + sizeof(u32)))
		return false;
	array_reserve(&store->sums, footer.blocks);
	store->sums.count = footer.blocks;
	return pread(store->fd, store->sums.at, footer.blocks * sizeof(u32),
		     (off_t)bytes_in_file(store)) ==
		       footer.blocks * sizeof(u32) &&
	       footer.seal == seal_of(store, key);
}

bool store_reopen(struct store *store, int fd, u64 key)
{
	store_init(store, fd);
	if (read_sums(store, key) && !store_publish(store))
		return true;
	store_free(store);
	return false;
}

void store_free(struct store *store)
{
	if (store->map)
		munmap(store->map, store->loaded.count * STORE_BLOCK);
	if (store->fd >= 0)
		close(store->fd);
	free(store->sums.at);
	free(store->pending.at);
	free(store->loaded.at);
}

static void write_whole_blocks(struct store *store)
{
	size_t size = store->pending.count / STORE_BLOCK * STORE_BLOCK;
	u8 *bytes = store->pending.at;
	int ret;

	if (store->disk_error)
		return;
	ret = headroom_write(store->fd, bytes, size, store->headroom);
	if (ret < 0) {
		give_up_disk(store, ret);
		return;
	}
	for (size_t at = 0; at < size; at += STORE_BLOCK)
		*array_push(&store->sums) = sum_of_block(bytes + at);
	store->pending.count -= size;
	memmove(bytes, bytes + size, store->pending.count);
}

static u8 *append_zeros(struct store *store, size_t size)
{
	array_reserve(&store->pending, size + 1);
	store->pending.count += size;
	return memset(store->pending.at + store->pending.count - size, 0, size);
}

u64 store_append(struct store *store, const void *bytes, size_t size)
{
	u64 offset = store_size(store);

	if (!size)
		return offset;
	array_append(&store->pending, bytes, size);
	append_zeros(store, -size % sizeof(u64));
	if (store->pending.count >= WRITE_SIZE)
		write_whole_blocks(store);
	return offset;
}

static void forget_blocks(struct store *store)
{
	memset(store->loaded.at, 0, store->loaded.count);
	store->loaded_count = 0;
}

/* The file itself is not mapped: it may be cut or overwritten at any time. */
static int grow_map(struct store *store, size_t blocks)
{
	void *map = mmap(NULL, blocks * STORE_BLOCK, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (map == MAP_FAILED)
		return -errno;
	/* Blocks are loaded far apart, and each would take a huge page. */
	madvise(map, blocks * STORE_BLOCK, MADV_NOHUGEPAGE);
	if (store->map)
		munmap(store->map, store->loaded.count * STORE_BLOCK);
	store->map = map;
	array_reserve(&store->loaded, blocks - store->loaded.count);
	store->loaded.count = blocks;
	forget_blocks(store);
	return 0;
}

int store_publish(struct store *store)
{
	size_t blocks = store_size(store) / STORE_BLOCK + 1;
	int ret = 0;

	if (store->disk_error && store->pending.count > store->memory_limit)
		return -ENOMEM;
	if (blocks > store->loaded.count)
		ret = grow_map(store, blocks + blocks / 2);
	if (ret < 0)
		return ret;
	/* The block that was the last may have grown, so it must be loaded again. */
	store->loaded_count -= store->loaded.at[store->readable / STORE_BLOCK];
	store->loaded.at[store->readable / STORE_BLOCK] = false;
	store->readable = store_size(store);
	return 0;
}

bool store_seal(struct store *store, const void *tail, size_t size, u64 key)
{
	struct store_footer footer;

	append_zeros(store, -(store_size(store) + size) % STORE_BLOCK);
	array_append(&store->pending, tail, size);
	write_whole_blocks(store);
	footer =
		(struct store_footer){ store->sums.count, seal_of(store, key) };
	return !store->disk_error &&
	       !io_write_both(
		       store->fd,
		       (struct iovec[]){ { store->sums.at,
					   store->sums.count * sizeof(u32) },
					 { &footer, sizeof(footer) } });
}

void store_trim(struct store *store)
{
	if (likely(store->loaded_count <= LOADED_LIMIT))
		return;
	madvise(store->map, store->loaded.count * STORE_BLOCK, MADV_DONTNEED);
	forget_blocks(store);
}

static bool load_block(struct store *store, size_t block)
{
	u64 offset = (u64)block * STORE_BLOCK;
	u8 *to = store->map + offset;

	if (block >= store->sums.count)
		memcpy(to, store->pending.at + (offset - bytes_in_file(store)),
		       MIN(STORE_BLOCK, store_size(store) - offset));
	else if (pread(store->fd, to, STORE_BLOCK, (off_t)offset) !=
			 STORE_BLOCK ||
		 sum_of_block(to) != store->sums.at[block])
		return false;
	store->loaded.at[block] = true;
	store->loaded_count++;
	return true;
}

bool store_load(struct store *store, u64 offset, size_t size)
{
	u64 end = MIN(offset + size, store->readable);

	for (u64 block = offset / STORE_BLOCK;
	     !store->damaged && block * STORE_BLOCK < end; block++)
		if (!store->loaded.at[block] && !load_block(store, block))
			store->damaged = true;
	return !store->damaged;
}
