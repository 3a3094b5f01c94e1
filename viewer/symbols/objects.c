// SPDX-License-Identifier: MIT
#include "viewer/symbols/objects.h"

#include <limits.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define DELETED " (deleted)"
#define HEX_ID_SIZE (2 * RECORD_BUILD_ID_SIZE + 1)

/* A search tries paths in turn, until one has a file with the build id. */
struct file_search {
	const struct build_id *wanted;
	struct elf_image *found;
	char path[PATH_MAX]; /* where @found is */
	char mismatch[PATH_MAX]; /* the first file with another id */
};

void objects_init(struct objects *objects, const struct log *log,
		  const char *sysroot)
{
	*objects = (struct objects){ .log = log,
				     .sysroot = must(strdup(sysroot ?: "")),
				     .vdso_fd = -1 };
}

static void free_object(void *node)
{
	struct object *object = node;

	image_close(object->image);
	free(object->path);
	free(object);
}

void objects_free(struct objects *objects)
{
	tdestroy(objects->tree, free_object);
	array_for_each(notice, &objects->notices)
		free(*notice);
	free(objects->notices.at);
	free(objects->sysroot);
	if (objects->vdso_fd >= 0)
		close(objects->vdso_fd);
}

static int compare_objects(const void *a, const void *b)
{
	const struct object *left = a, *right = b;

	return memcmp(&left->build_id, &right->build_id, sizeof(left->build_id)) ?:
		       strcmp(left->path, right->path);
}

struct object *objects_get(struct objects *objects, const struct object *like)
{
	struct object **node =
		must(tsearch(like, &objects->tree, compare_objects));

	if (*node == like) {
		*node = new_zeroed(struct object, 1);
		**node = *like;
		(*node)->path = must(strdup(like->path));
	}
	(*node)->first_ns = MIN((*node)->first_ns, like->first_ns);
	return *node;
}

void objects_set_vdso(struct objects *objects, const void *bytes, size_t size)
{
	if (objects->vdso_fd >= 0)
		return;
	objects->vdso_fd = memfd_create("vdso", MFD_CLOEXEC);
	if (write(objects->vdso_fd, bytes, size) != size)
		objects_notice(objects, "cannot unpack the log's vDSO: %m");
}

void objects_notice(struct objects *objects, const char *format, ...)
{
	char text[2 * PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (size_t i = 0; i < objects->notices.count; i++)
		if (!strcmp(objects->notices.at[i], text))
			return;
	*array_push(&objects->notices) = must(strdup(text));
}

static char *format_id(const struct build_id *id, char hex[HEX_ID_SIZE])
{
	memset(hex, 0, HEX_ID_SIZE);
	for (size_t i = 0; i < id->size; i++)
		snprintf(hex + 2 * i, 3, "%02x", id->bytes[i]);
	return hex;
}

static __printf(2, 3) void try(struct file_search *search, const char *format,
			       ...)
{
	struct build_id id;
	va_list args;

	if (search->found)
		return;
	va_start(args, format);
	vsnprintf(search->path, sizeof(search->path), format, args);
	va_end(args);
	search->found = image_open(search->path);
	if (!search->found || !search->wanted->size)
		return;
	id = image_build_id(search->found);
	if (!memcmp(&id, search->wanted, sizeof(id)))
		return;
	if (!*search->mismatch)
		memcpy(search->mismatch, search->path, sizeof(search->path));
	image_close(search->found);
	search->found = NULL;
}

/* This machine's own debug files will do for another's, if the id is right. */
static void try_by_id(struct file_search *search, const char *sysroot,
		      const char *suffix)
{
	char hex[HEX_ID_SIZE];

	if (!search->wanted->size)
		return;
	format_id(search->wanted, hex);
	try(search, "%s" DEBUG_ROOT "/.build-id/%.2s/%s%s", sysroot, hex,
	    hex + 2, suffix);
	if (*sysroot)
		try(search, DEBUG_ROOT "/.build-id/%.2s/%s%s", hex, hex + 2,
		    suffix);
}

/* This looks in the same places as gdb.  @path is where @image was found. */
static void find_debug_file(const char *sysroot, struct elf_image *image,
			    const char *path)
{
	struct build_id id = image_build_id(image);
	const char *link = image_debug_link(image);
	int directory = (int)(basename(path) - path);
	int root = (int)strlen(sysroot);
	struct file_search search = { .wanted = &id };

	if (!id.size)
		return;
	try_by_id(&search, sysroot, ".debug");
	if (link) {
		if (strcmp(link, basename(path)) != 0)
			try(&search, "%.*s%s", directory, path, link);
		try(&search, "%.*s.debug/%s", directory, path, link);
		if (!strncmp(path, sysroot, root) && root <= directory)
			try(&search, "%s" DEBUG_ROOT "%.*s%s", sysroot,
			    directory - root, path + root, link);
	}
	if (search.found)
		image_use_debug_file(image, search.path);
	image_close(search.found);
}

static void try_kernel(struct file_search *search,
		       const struct objects *objects,
		       const struct object *object)
{
	const char *release = log_fact(objects->log, "kernel") ?: "";
	const char *root = objects->sysroot;

	try_by_id(search, root, ".debug");
	if (strcmp(object->path, "[kernel]") != 0) {
		if (*root)
			try(search, "%s/%.*s.ko", root,
			    (int)strlen(object->path) - 2, object->path + 1);
		return;
	}
	try(search, "%s" DEBUG_ROOT "/boot/vmlinux-%s", root, release);
	try(search, "%s" DEBUG_ROOT "/lib/modules/%s/vmlinux", root, release);
	try(search, "%s/lib/modules/%s/build/vmlinux", root, release);
	try(search, "%s/boot/vmlinux-%s", root, release);
	try(search, "%s/vmlinux", root);
}

static void try_program(struct file_search *search,
			const struct objects *objects,
			const struct object *object)
{
	const char *path = object->path, *name = basename(path);
	const char *end = strstr(name, DELETED) ?: name + strlen(name);

	if (!object->build_id.size) {
		if (!*end)
			try(search, "%s%s", objects->sysroot, path);
		return;
	}
	try(search, "%s%.*s", objects->sysroot, (int)(end - path), path);
	if (*objects->sysroot)
		try(search, "%s/%.*s", objects->sysroot, (int)(end - name),
		    name);
	try_by_id(search, objects->sysroot, "");
}

/* Returns true if this very machine ran @path, and the file has not changed since. */
static bool is_untouched(const struct objects *objects,
			 const struct object *object, const char *path)
{
	const char *host = log_fact(objects->log, "host");
	u64 mapped =
		log_status(objects->log).start_realtime_ns + object->first_ns;
	struct utsname here;
	struct stat status;

	return host && !uname(&here) && !strcmp(host, here.nodename) &&
	       !stat(path, &status) &&
	       status.st_ctim.tv_sec * NSEC_PER_SEC + status.st_ctim.tv_nsec <
		       mapped;
}

/* A file without a build id is trusted only for its age, or if --sysroot is given. */
static bool accept_without_id(struct objects *objects,
			      const struct object *object, const char *path)
{
	if (*objects->sysroot) {
		objects_notice(
			objects,
			"%s has no build id in the log: its names are from %s, unchecked",
			object->path, path);
		return true;
	}
	if (is_untouched(objects, object, path))
		return true;
	objects_notice(
		objects,
		"%s has no build id in the log and may have changed: no names; --sysroot / trusts it",
		object->path);
	return false;
}

static void report_missing(struct objects *objects, const struct object *object,
			   const struct file_search *search)
{
	const char *lack = object->kernel ? "lines" : "names";
	char hex[HEX_ID_SIZE];

	if (*search->mismatch)
		objects_notice(
			objects,
			"%s is not the file that ran (build id %s): no %s; --sysroot can give the right one",
			search->mismatch, format_id(&object->build_id, hex),
			lack);
	else
		objects_notice(
			objects,
			"cannot find %s%s: no %s; --sysroot can say where it is",
			object->kernel ? "the debug file of " : "",
			object->path, lack);
}

static struct elf_image *find_image(struct objects *objects,
				    struct object *object)
{
	struct file_search search = { .wanted = &object->build_id };
	bool has_id = object->build_id.size;

	if (object->kernel) {
		if (has_id)
			try_kernel(&search, objects, object);
	} else if (!strcmp(object->path, "[vdso]")) {
		if (has_id && objects->vdso_fd >= 0)
			try(&search, "/proc/self/fd/%d", objects->vdso_fd);
		return search.found;
	} else if (object->path[0] == '/' && object->path[1] != '/') {
		try_program(&search, objects, object);
	} else {
		return NULL; /* generated code, which perf calls //anon */
	}

	if (!search.found) {
		report_missing(objects, object, &search);
		return NULL;
	}
	if (!has_id && !accept_without_id(objects, object, search.path)) {
		image_close(search.found);
		return NULL;
	}
	if (!object->kernel)
		find_debug_file(objects->sysroot, search.found, search.path);
	return search.found;
}

struct elf_image *objects_image(struct objects *objects, struct object *object)
{
	if (!object->searched)
		object->image = find_image(objects, object);
	object->searched = true;
	return object->image;
}
