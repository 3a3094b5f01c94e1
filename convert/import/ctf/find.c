// SPDX-License-Identifier: MIT
/* Finds traces: a trace is a directory that has a file called metadata. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "convert/import/ctf/inputs.h"
#include "convert/import/ctf/magic.h"

/* This much of the metadata holds the declaration of the packet header. */
#define HEAD_SIZE 4096
#define OCAML_MARK "ocaml_trace_version"

struct metadata_head {
	char bytes[HEAD_SIZE];
	ssize_t size; /* or a negative errno */
};

static void read_head(struct metadata_head *head, const char *directory)
{
	char *path = new_string("%s/" CTF_METADATA, directory);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	head->size = fd < 0 ? -1 : read(fd, head->bytes, HEAD_SIZE);
	if (head->size < 0)
		head->size = -errno;
	if (fd >= 0)
		close(fd);
	free(path);
}

static bool starts_with(const struct metadata_head *head, const char *magic)
{
	return head->size >= (ssize_t)strlen(magic) &&
	       !memcmp(head->bytes, magic, strlen(magic));
}

static bool is_metadata(const struct metadata_head *head)
{
	return starts_with(head, CTF_METADATA_TEXT) ||
	       starts_with(head, CTF_METADATA_BIG) ||
	       starts_with(head, CTF_METADATA_LITTLE);
}

bool ctf_is_ocaml(const char *directory)
{
	struct metadata_head head;

	read_head(&head, directory);
	return head.size > 0 &&
	       memmem(head.bytes, head.size, OCAML_MARK, strlen(OCAML_MARK));
}

bool ctf_has_file(const char *file, struct byte_reader *in)
{
	char *path = realpath(file, NULL);
	bool is_part = false;
	struct metadata_head head;

	if (!path)
		return false;
	if (byte_reader_starts_with(in, CTF_MAGIC_BIG) ||
	    byte_reader_starts_with(in, CTF_MAGIC_LITTLE) ||
	    !strcmp(strrchr(path, '/') + 1, CTF_METADATA)) {
		const char *directory = dirname(path);

		read_head(&head, directory);
		is_part = (is_metadata(&head) ||
			   starts_with(&head, CTF_METADATA_JSON)) &&
			  !ctf_is_ocaml(directory);
	}
	free(path);
	return is_part;
}

void ctf_inputs_add(struct ctf_inputs *inputs, const char *path,
		    const char *name, bool is_damaged)
{
	*array_push(&inputs->list) = (struct ctf_input){ must(strdup(path)),
							 must(strdup(name)),
							 is_damaged };
}

void ctf_inputs_free(struct ctf_inputs *inputs)
{
	array_for_each(input, &inputs->list) {
		free(input->path);
		free(input->name);
	}
	free(inputs->list.at);
	free(inputs->cut_times.at);
	free(inputs->scratch);
}

void ctf_for_each_stream(const char *directory, ctf_stream_fn *fn, void *arg)
{
	struct dirent **entries = NULL;
	int count = scandir(directory, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		const char *file = entries[i]->d_name;
		char *path = new_string("%s/%s", directory, file);
		struct stat status;

		if (*file != '.' && strcmp(file, CTF_METADATA) != 0 &&
		    !stat(path, &status) && S_ISREG(status.st_mode) &&
		    status.st_size)
			fn(arg, file, status.st_size);
		free(path);
		free(entries[i]);
	}
	free(entries);
}

static void add_size(void *bytes, const char *file, u64 size)
{
	*(u64 *)bytes += size;
}

/* Returns NULL if the metadata can be read. */
static const char *why_unusable(const struct metadata_head *head)
{
	if (head->size < 0)
		return strerror((int)-head->size);
	if (!head->size)
		return "it is empty";
	if (starts_with(head, CTF_METADATA_JSON))
		return "it is CTF 2, and only CTF 1.8 is read";
	return is_metadata(head) ? NULL : "it does not begin as CTF's does";
}

static void look_in(struct ctf_inputs *inputs, struct import *import,
		    const char *directory, const char *below)
{
	char *name = new_string("%s%s", below, *below ? "/" : "");
	struct metadata_head head;
	u64 bytes = 0;

	read_head(&head, directory);
	if (head.size != -ENOENT && head.size != -EISDIR)
		ctf_for_each_stream(directory, add_size, &bytes);
	if (bytes && why_unusable(&head))
		import_flaw(import, "cannot use %s" CTF_METADATA ": %s", name,
			    why_unusable(&head));
	else if (!why_unusable(&head))
		ctf_inputs_add(inputs, directory, name, false);
	if (!why_unusable(&head))
		ctf_check_sizes(inputs, import, directory, name);
	inputs->bytes += bytes;
	free(name);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void search(struct ctf_inputs *inputs, struct import *import, char *top)
{
	FTS *walk = must(fts_open((char *[]){ top, NULL },
				  FTS_LOGICAL | FTS_NOCHDIR, compare_entries));
	const FTSENT *entry;

	while ((entry = fts_read(walk))) {
		const char *below = entry->fts_path + strlen(top);

		below += *below == '/';
		if (entry->fts_info == FTS_D)
			look_in(inputs, import, entry->fts_path, below);
		else if (entry->fts_info == FTS_DNR)
			import_flaw(import, "cannot search %s: %s",
				    entry->fts_path,
				    strerror(entry->fts_errno));
	}
	fts_close(walk);
}

int ctf_find(struct ctf_inputs *inputs, struct import *import,
	     struct error *err)
{
	char *path = realpath(import->file, NULL);
	struct stat status;

	if (!path || stat(path, &status) < 0) {
		free(path);
		return error_set(err, -errno, "cannot be read: %m");
	}
	if (S_ISDIR(status.st_mode))
		search(inputs, import, path);
	else
		look_in(inputs, import, dirname(path), "");
	free(path);
	if (!inputs->list.count)
		return error_set(
			err, -ENOENT,
			"holds no CTF trace: no directory in it has a file `" CTF_METADATA
			"` of CTF 1.8");
	if (!inputs->bytes)
		return error_set(
			err, -ENODATA,
			"is a CTF trace with no events: its stream files are empty or missing");
	return 0;
}
