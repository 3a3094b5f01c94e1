// SPDX-License-Identifier: MIT
#include "viewer/input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/log/rewrite/copy.h"
#include "convert/detect.h"
#include "viewer/text/warn.h"

static const char *path_of(const char *name)
{
	return strcmp(name, "-") ? name : "standard input";
}

/*
 * Copies a log of our own that cannot be read in any order: a pipe, or gzip
 * data.  The spool starts only once something has come, since until then ssh
 * may need the terminal.
 */
static int copy_log(struct input_log *input, struct import *import,
		    struct spool *spool, struct error *err)
{
	struct byte_reader *in = &import->in;
	bool live = spool && !in->seekable;
	int ret;

	import->log = import_scratch(err);
	if (import->log < 0)
		return import->log;
	ret = live ? spool_start(spool, in, import->log) :
		     byte_reader_copy(in, import->log);
	if (ret < 0)
		return import_scratch_failed(ret, err);
	if (live)
		input->follow = true;
	return 1;
}

/* A file that has only grown is being written, and what was read is true. */
static bool was_rewritten(int fd, const struct stat *before)
{
	struct stat now;

	return S_ISREG(before->st_mode) && !fstat(fd, &now) &&
	       (now.st_size < before->st_size ||
		(now.st_size == before->st_size &&
		 memcmp(&now.st_mtim, &before->st_mtim, sizeof(now.st_mtim)) !=
			 0));
}

/* Returns a descriptor of a regular file, for log_open() to take or refuse. */
static int make_log(struct input_log *input, struct import *import, int fd,
		    struct spool *spool, struct error *err)
{
	struct stat before = {};
	struct error cause;
	int ret;

	fstat(fd, &before);
	byte_reader_open(&import->in, fd);
	if (import->in.seekable)
		import->file = import->file ?: "/dev/stdin";
	else
		import->file = NULL;
	ret = detect_and_import(import, &cause);
	if (ret > 0 && input->follow)
		ret = error_set(
			&cause, -EINVAL,
			"is not an rtmon log, so it cannot be followed");
	if (!ret && !import->file)
		ret = copy_log(input, import, spool, &cause);
	ret = import_finish(import, ret, &cause);
	byte_reader_close(&import->in);
	if (ret && was_rewritten(fd, &before))
		ret = error_set(&cause, -ESTALE, INPUT_CHANGED);
	if (ret < 0)
		return error_set(err, ret, "%s %s", import->path, cause.text);
	input->flawed |= import->flawed;
	return ret ? import->log : fd;
}

static bool is_also_the_output(int fd)
{
	struct stat in, out;

	return !fstat(fd, &in) && S_ISREG(in.st_mode) && fd != STDOUT_FILENO &&
	       !fstat(STDOUT_FILENO, &out) && in.st_dev == out.st_dev &&
	       in.st_ino == out.st_ino;
}

static int prepare_one(struct input_log *input, const char *name,
		       const struct input_options *options, struct spool *spool,
		       struct error *err)
{
	bool standard = !strcmp(name, "-");
	struct import import = { .path = path_of(name),
				 .file = standard ? NULL : name,
				 .arch = options->arch,
				 .host = options->host,
				 .log = -1 };
	int fd = standard ? dup(STDIN_FILENO) :
			    open(name, O_RDONLY | O_CLOEXEC);
	int log;

	if (fd < 0)
		return error_set(err, -errno, "cannot open %s: %m", name);
	input->path = import.path;
	input->from_stdin |= standard;
	if (isatty(fd))
		log = error_set(err, -EINVAL,
				"%s is a terminal: pipe a log to it",
				import.path);
	else if (is_also_the_output(fd))
		log = error_set(err, -EINVAL,
				"%s is both the input and the output",
				import.path);
	else
		log = make_log(input, &import, fd, spool, err);
	if (log != fd || !standard)
		close(fd);
	if (log < 0)
		return log;
	input->file = log == fd && !standard ?
			      name :
			      new_string("/proc/self/fd/%d", log);
	return 0;
}

char *input_path_of(const char *first, size_t count)
{
	if (count == 1)
		return must(strdup(path_of(first)));
	return new_string("%s and %zu more", path_of(first), count - 1);
}

/* With @names, each of @parts is prepared just before it is opened. */
static int join(struct input_log *input, struct input_log *parts, size_t count,
		char *const *names, const struct input_options *options,
		struct error *err)
{
	struct log **logs = new_zeroed(struct log *, count);
	int scratch = io_scratch_file(err), ret = MIN(scratch, 0);

	*input = (struct input_log){
		input_path_of(names ? names[0] : parts->path, count),
		new_string("/proc/self/fd/%d", scratch),
	};
	for (size_t i = 0; !ret && i < count; i++) {
		if (names)
			ret = prepare_one(&parts[i], names[i], options, NULL,
					  err);
		ret = ret ?: log_open(parts[i].file, &logs[i], err);
		if (ret < 0)
			input_name_in_error(&parts[i], err);
		input->flawed |= parts[i].flawed;
		input->from_stdin |= parts[i].from_stdin;
	}
	if (!ret) {
		ret = log_copy(logs, count, scratch, &(struct copy_options){},
			       err);
		import_explain_full_scratch(input->path, ret, err);
	}
	for (size_t i = 0; i < count; i++) {
		if (!ret && log_status(logs[i]).damaged_chunks) {
			warn_of_damage(parts[i].path, logs[i]);
			input->damaged = true;
		}
		log_close(logs[i]);
	}
	free(logs);
	return ret;
}

int input_join(struct input_log *input, struct input_log *parts, size_t count,
	       struct error *err)
{
	return join(input, parts, count, NULL, NULL, err);
}

static int prepare_several(struct input_log *input, char *const *names,
			   size_t count, const struct input_options *options,
			   struct error *err)
{
	struct input_log *parts = new_zeroed(struct input_log, count);
	int ret = join(input, parts, count, names, options, err);

	free(parts);
	return ret;
}

int input_prepare(struct input_log *input, char *const *names,
		  const struct input_options *options, struct error *err)
{
	size_t count = 1;

	*input = (struct input_log){ .follow = options->follow };
	while (names[count])
		count++;
	if (count > 1 && input->follow)
		return error_set(err, -EINVAL, "--follow takes one log");
	if (count > 1)
		return prepare_several(input, names, count, options, err);
	return prepare_one(input, names[0], options,
			   options->live ? &input->spool : NULL, err);
}

void input_name_in_error(const struct input_log *input, struct error *err)
{
	size_t size = input->file ? strlen(input->file) : 0;
	struct error cause = *err;

	if (size && !strncmp(cause.text, input->file, size))
		error_set(err, 0, "%s%s", input->path, cause.text + size);
}
