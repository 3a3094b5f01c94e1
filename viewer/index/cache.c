// SPDX-License-Identifier: MIT
/*
 * Caches a large log's index for the next run.  A file gets its name only when
 * it is whole and on the disk.  Its name and its seal come from one key, which
 * says which log and which build of the viewer it is for.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

#include "viewer/index/cache_dir.h"
#include "viewer/index/internal.h"

/* A log smaller than this is indexed too quickly to need a cache. */
#define WORTH_KEEPING (4UL * 1024 * 1024)

struct cache_extent {
	u64 offset;
	u64 count;
};

/* The trailer ends the store, and says where each saved array lies. */
struct cache_trailer {
#define EXTENT(type, name) struct cache_extent name;
	CATALOG_ARRAYS(EXTENT)
#undef EXTENT
	struct cache_extent roots;
	struct cache_extent checkpoints;
	struct cache_extent damaged_chunks;
	struct index_status status;
	struct review review;
};

static void choose_name(struct index_cache *cache, const struct log *log)
{
	struct log_status status = log_status(log);
	struct file_identity files[2];
	struct stat viewer = {};

	stat("/proc/self/exe", &viewer);
	files[0] = cache_file_identity(&viewer);
	files[1] = cache_file_identity(log_file_status(log));
	cache->key = XXH3_64bits_withSeed(files, sizeof(files),
					  status.start_realtime_ns +
						  status.file_size);
	cache->name = new_string("%016" PRIx64 ".index", cache->key);
}

#define load_array(store, array, extent)                            \
	do {                                                        \
		(array)->count = 0;                                 \
		array_reserve(array, (extent).count + 1);           \
		(array)->count = (extent).count;                    \
		memcpy((array)->at, (store)->map + (extent).offset, \
		       (extent).count * sizeof(*(array)->at));      \
	} while (0)

#define save_array(store, array)                                     \
	((struct cache_extent){                                      \
		store_append(store, (array)->at,                     \
			     (array)->count * sizeof(*(array)->at)), \
		(array)->count })

/* This changes the model only once every saved array has passed its checksum. */
static bool load(struct index *index)
{
	struct store *store = &index->store;
	const struct cache_trailer *trailer = store_at(
		store, store->readable - sizeof(*trailer), sizeof(*trailer));
	struct chunk_numbers damaged = {};
	struct model *model = index->model;

	if (!trailer || !store_load(store, trailer->roots.offset,
				    store->readable - trailer->roots.offset))
		return false;
	load_array(store, &index->forest.roots, trailer->roots);
	load_array(store, &index->checkpoints, trailer->checkpoints);
	load_array(store, &damaged.list, trailer->damaged_chunks);
#define LOAD(type, name) load_array(store, &model->name, trailer->name);
	CATALOG_ARRAYS(LOAD)
#undef LOAD
	catalog_rebuild_maps(model);
	model->furthest_step = UINT64_MAX;
	model->review = trailer->review;
	log_presume_damage(model->log, &damaged);
	free(damaged.list.at);
	index->status = trailer->status;
	index->status.cached = true;
	return true;
}

static bool reopen(struct index *index)
{
	const struct index_cache *cache = &index->cache;
	int fd = openat(cache->directory, cache->name,
			O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);

	if (fd < 0 || !store_reopen(&index->store, fd, cache->key))
		return false;
	if (!load(index)) {
		store_free(&index->store);
		return false;
	}
	/* Touch the file, because a sweep removes the least recently used first. */
	futimens(fd, NULL);
	return true;
}

static void begin_store(struct index *index, const char *log_path)
{
	struct index_cache *cache = &index->cache;
	struct cache_label label;
	int fd = cache->directory;

	if (cache->name)
		unlinkat(cache->directory, cache->name, 0);
	if (fd >= 0) {
		fd = openat(fd, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
		fd = fd < 0 ? -errno : fd;
	}
	store_init(&index->store, fd);
	if (!cache->name)
		return;
	cache_label_init(&label, log_file_status(index->model->log), log_path);
	store_append(&index->store, &label, sizeof(label));
}

void cache_open(struct index *index, enum index_source source)
{
	const struct log *log = index->model->log;
	bool growing = index->model->growing;
	struct index_cache *cache = &index->cache;
	char *log_path = NULL;

	if (source != INDEX_IN_MEMORY &&
	    (growing || log_status(log).record_bytes >= WORTH_KEEPING))
		cache->path = cache_dir_path();
	cache->directory = cache_dir_open(cache->path, true);
	/* The copy of a pipe or an import has no name, and is never seen again. */
	if (cache->directory >= 0 && !growing)
		log_path = log_file_path(log);
	if (log_path)
		choose_name(cache, log);
	if (!log_path || source != INDEX_CACHED || !reopen(index))
		begin_store(index, log_path);
	free(log_path);
}

/* This runs in a thread, since the disk may take seconds. */
static void *sync_and_link(void *arg)
{
	const struct index *index = arg;
	const struct index_cache *cache = &index->cache;
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", index->store.fd);
	cache_dir_sweep(cache->directory, true);
	/* A failure here only means that the next run indexes the log again. */
	if (!fdatasync(index->store.fd))
		(void)!linkat(AT_FDCWD, self, cache->directory, cache->name,
			      AT_SYMLINK_FOLLOW);
	return NULL;
}

void cache_save(struct index *index)
{
	struct store *store = &index->store;
	struct cache_trailer trailer = { .status = index->status,
					 .review = index->model->review };
	struct chunk_numbers damaged = {};

	if (!index->cache.name || store->disk_error || index_is_invalid(index))
		return;
	/* The roots must be first: load() checks from there to the end. */
	trailer.roots = save_array(store, &index->forest.roots);
	trailer.checkpoints = save_array(store, &index->checkpoints);
	log_list_damage(index->model->log, &damaged);
	trailer.damaged_chunks = save_array(store, &damaged.list);
	free(damaged.list.at);
#define SAVE(type, name) trailer.name = save_array(store, &index->model->name);
	CATALOG_ARRAYS(SAVE)
#undef SAVE
	if (store_seal(store, &trailer, sizeof(trailer), index->cache.key))
		index->cache.saving = !pthread_create(&index->cache.saver, NULL,
						      sync_and_link, index);
}

void cache_close(struct index *index)
{
	struct index_cache *cache = &index->cache;

	if (cache->saving)
		pthread_join(cache->saver, NULL);
	if (cache->name && index_is_invalid(index))
		unlinkat(cache->directory, cache->name, 0);
	if (cache->directory >= 0) {
		/* The log may have gone while it was open. */
		cache_dir_sweep(cache->directory, false);
		close(cache->directory);
	}
	free(cache->path);
	free(cache->name);
}
