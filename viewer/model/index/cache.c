// SPDX-License-Identifier: MIT
/*
 * Keeps a large log's index for the next time.  A file gets its name only when
 * it is whole and on the disk, and the name says which log and which build of
 * the viewer it is for, so whatever is found under it can be believed.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/base/sorted.h"
#include "viewer/model/index/private.h"

/* A smaller log is indexed in a blink. */
#define WORTH_KEEPING (4UL * 1024 * 1024)
#define FILES_KEPT 8
/* Beside the newest. */
#define BYTES_KEPT (4ULL << 30)

struct extent {
	u64 offset;
	u64 count;
};

/* The file's last bytes. */
struct trailer {
#define EXTENT(type, name) struct extent name;
	CATALOG_ARRAYS(EXTENT)
#undef EXTENT
	struct extent roots;
	struct extent landmarks;
	struct index_status status;
	u64 own_offset;
};

static char *make_directory(void)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	char *base, *directory;

	if (cache && *cache == '/')
		base = must(strdup(cache));
	else if (home && *home == '/')
		base = new_string("%s/.cache", home);
	else
		return NULL;
	directory = new_string("%s/rtview", base);
	mkdir(base, 0700);
	mkdir(directory, 0700);
	free(base);
	return directory;
}

static u64 hash_file(const char *path, u64 seed)
{
	struct stat file = {};
	u64 identity[5];

	stat(path, &file);
	identity[0] = file.st_dev;
	identity[1] = file.st_ino;
	identity[2] = file.st_size;
	identity[3] = file.st_mtim.tv_sec * NSEC_PER_SEC + file.st_mtim.tv_nsec;
	identity[4] = file.st_ctim.tv_sec * NSEC_PER_SEC + file.st_ctim.tv_nsec;
	return XXH3_64bits_withSeed(identity, sizeof(identity), seed);
}

static char *choose_path(const struct index *index)
{
	struct log_status log = log_status(model_log(index->model));
	u64 key = hash_file(index->model->path,
			    log.start_realtime_ns + log.file_size);

	return new_string("%s/%016" PRIx64 ".index", index->cache.directory,
			  hash_file("/proc/self/exe", key));
}

#define load_array(store, array, extent)                                    \
	do {                                                                \
		size_t size = (extent).count * sizeof(*(array)->at);        \
		(array)->count = 0;                                         \
		array_reserve(array, (extent).count + 1);                   \
		(array)->count = (extent).count;                            \
		memcpy((array)->at, store_at(store, (extent).offset, size), \
		       size);                                               \
	} while (0)

#define save_array(store, array)                                               \
	((struct extent){ store_append(store, (array)->at,                     \
				       (array)->count * sizeof(*(array)->at)), \
			  (array)->count })

static void load(struct index *index, const struct trailer *trailer)
{
	struct model *model = index->model;

#define LOAD(type, name) load_array(&index->store, &model->name, trailer->name);
	CATALOG_ARRAYS(LOAD)
#undef LOAD
	load_array(&index->store, &index->forest.roots, trailer->roots);
	load_array(&index->store, &index->landmarks, trailer->landmarks);
	catalog_rebuild_maps(model);
	model->frontier = UINT64_MAX;
	index->status = trailer->status;
	index->status.cached = true;
}

static bool reopen(struct index *index)
{
	int fd = open(index->cache.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct trailer trailer;
	struct stat file;

	if (fd < 0)
		return false;
	store_init(&index->store, fd, fstat(fd, &file) ? 0 : file.st_size);
	if (index->store.size < sizeof(trailer) || file.st_uid != geteuid() ||
	    pread(fd, &trailer, sizeof(trailer),
		  file.st_size - (off_t)sizeof(trailer)) != sizeof(trailer) ||
	    trailer.own_offset != file.st_size - sizeof(trailer) ||
	    store_publish(&index->store) < 0) {
		store_free(&index->store);
		unlink(index->cache.path);
		return false;
	}
	/* The least recently used goes first. */
	futimens(fd, NULL);
	load(index, &trailer);
	return true;
}

int cache_open(struct index *index, struct error *err)
{
	struct cache *cache = &index->cache;
	bool growing = index->model->growing;
	int fd = -1;

	if (growing ||
	    log_status(model_log(index->model)).record_bytes >= WORTH_KEEPING)
		cache->directory = make_directory();
	if (cache->directory && !growing)
		cache->path = choose_path(index);
	if (cache->path && reopen(index))
		return 0;
	if (cache->directory)
		fd = open(cache->directory, O_TMPFILE | O_RDWR | O_CLOEXEC,
			  0600);

	/* A target's root is often read-only. */
	if (fd < 0) {
		cache_close(index);
		fd = memfd_create("rtview index", MFD_CLOEXEC);
	}
	if (fd < 0)
		return error_set(err, -errno,
				 "cannot make room for an index: %m");
	store_init(&index->store, fd, 0);
	return 0;
}

struct kept_file {
	char name[NAME_MAX + 1];
	struct stat status;
};

static int newer_first(const void *left, const void *right)
{
	const struct kept_file *a = left, *b = right;

	return COMPARE(b->status.st_mtime, a->status.st_mtime);
}

static void make_room(const char *path)
{
	ARRAY(struct kept_file) files = {};
	DIR *directory = opendir(path);
	const struct dirent *entry;
	struct kept_file file;
	u64 bytes = 0;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		snprintf(file.name, sizeof(file.name), "%s", entry->d_name);
		if (!fnmatch("????????????????.index", file.name, 0) &&
		    !fstatat(dirfd(directory), file.name, &file.status, 0))
			*array_push(&files) = file;
	}
	array_sort(&files, newer_first);
	for (size_t i = 0; i < files.count; i++) {
		bytes += files.at[i].status.st_size;
		if (i >= FILES_KEPT - 1 || bytes > BYTES_KEPT)
			unlinkat(dirfd(directory), files.at[i].name, 0);
	}
	free(files.at);
	closedir(directory);
}

/* In a thread, since the disk may take seconds.  A failure costs only time. */
static void *give_name(void *arg)
{
	const struct index *index = arg;
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", index->store.fd);
	make_room(index->cache.directory);
	/* Without it, the next opening only indexes again. */
	if (!fdatasync(index->store.fd))
		(void)!linkat(AT_FDCWD, self, AT_FDCWD, index->cache.path,
			      AT_SYMLINK_FOLLOW);
	return NULL;
}

void cache_save(struct index *index)
{
	struct store *store = &index->store;
	struct trailer trailer = { .status = index->status };

	if (!index->cache.path)
		return;
#define SAVE(type, name) trailer.name = save_array(store, &index->model->name);
	CATALOG_ARRAYS(SAVE)
#undef SAVE
	trailer.roots = save_array(store, &index->forest.roots);
	trailer.landmarks = save_array(store, &index->landmarks);
	trailer.own_offset = store_append(store, NULL, 0);
	store_append(store, &trailer, sizeof(trailer));
	if (!store_publish(store))
		index->cache.saving = !pthread_create(&index->cache.saver, NULL,
						      give_name, index);
}

void cache_close(struct index *index)
{
	if (index->cache.saving)
		pthread_join(index->cache.saver, NULL);
	free(index->cache.directory);
	free(index->cache.path);
	index->cache = (struct cache){};
}
