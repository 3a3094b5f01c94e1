// SPDX-License-Identifier: MIT
/* Opens a log, and answers for it as a whole. */
#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/prefix.h"
#include "lib/log/audit.h"

static const struct {
	const char *magic;
	const char *verdict;
} other_files[] = {
	{ "\x89RTM",
	  "was changed by a transfer in text mode: copy it again as binary" },
	{ "\x1f\x8b", "is gzip data, not an rtmon log: run gunzip on it" },
	{ "\177ELF", "is a program, not an rtmon log" },
	{ "\x17\x08\x44tracing", "is a trace-cmd file, not an rtmon log" },
	{ "", "is not an rtmon log" },
};

static int refuse_file(const void *start, struct error *err)
{
	size_t i = 0;

	while (!has_prefix(start, other_files[i].magic))
		i++;
	return error_set(err, -EINVAL, "%s", other_files[i].verdict);
}

/* What a cut has taken from the header is given the benefit of the doubt. */
static int check_header(const struct log *log, struct error *err)
{
	struct file_header header = { FILE_MAGIC, FILE_BYTE_ORDER,
				      FILE_VERSION };
	ssize_t size = pread(log->fd, &header, sizeof(header), 0);

	if (size < 0)
		return error_set(err, -errno, "cannot be read: %m");
	if (!size)
		return error_set(err, -EINVAL, "is empty, not an rtmon log");
	if (memcmp(header.magic, FILE_MAGIC, sizeof(header.magic)) != 0)
		return refuse_file(&header, err);
	if (header.byte_order == bswap_32(FILE_BYTE_ORDER))
		return error_set(
			err, -ENOTSUP,
			"is from a big-endian machine, which this version cannot read");
	if (header.byte_order != FILE_BYTE_ORDER)
		return error_set(err, -EINVAL, "has a damaged header");
	if (header.version != FILE_VERSION)
		return error_set(
			err, -ENOTSUP,
			"has format version %u, and this rtmon reads version %d",
			header.version, FILE_VERSION);
	return 0;
}

static int measure(struct log *log, struct error *err)
{
	struct stat status;

	if (fstat(log->fd, &status) < 0)
		return error_set(err, -errno, "cannot be read: %m");
	if (S_ISDIR(status.st_mode))
		return error_set(err, -EISDIR,
				 "is a directory, not an rtmon log");
	if (!S_ISREG(status.st_mode))
		return error_set(
			err, -ESPIPE,
			"is not a regular file: save the log to one first");
	log->file_size = status.st_size;
	return 0;
}

static int take_new_chunks(struct log *log, struct error *err)
{
	size_t first_new = log->chunks.count;

	return scan_chunks(log, err) ?: chunk_table_finish(log, first_new, err);
}

int log_open(const char *path, struct log **opened, struct error *err)
{
	struct error cause;
	struct log *log;
	int fd, ret;

	/* Without O_NONBLOCK, a FIFO would hang here before it is refused. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return error_set(err, -errno, "cannot open %s: %m", path);

	log = new_zeroed(struct log, 1);
	log->fd = fd;
	log->damage = new_zeroed(struct damage, 1);
	log->audit = audit_new();
	log->preamble.dictionary = *dictionary_builtin();
	log->scanned = sizeof(struct file_header);
	ret = measure(log, &cause);
	if (!ret)
		ret = check_header(log, &cause);
	if (!ret)
		ret = take_new_chunks(log, &cause);
	if (ret < 0) {
		log_close(log);
		return error_set(err, ret, "%s %s", path, cause.text);
	}
	*opened = log;
	return 0;
}

void log_close(struct log *log)
{
	if (!log)
		return;
	close(log->fd);
	loader_free(&log->loader);
	free(log->preamble.strings);
	facts_free(&log->preamble.facts);
	free(log->clocks.lines.at);
	free(log->syncs.at);
	free(log->chunks.at);
	free(log->order.at);
	free(log->damage);
	audit_free(log->audit);
	free(log);
}

bool log_refresh(struct log *log)
{
	u64 scanned = log->scanned;
	struct error err;

	if (log->ended || log->refused || measure(log, &err) < 0)
		return false;
	/* It was opened as a cut log, whose table ends in holes. */
	if (!log->following) {
		log->following = true;
		log->scanned = sizeof(struct file_header);
		chunk_table_reset(log);
	}
	log->refused = take_new_chunks(log, &err) < 0;
	if (log->refused)
		log_add_damage(log, log->scanned);
	return log->scanned != scanned;
}

void log_stop_following(struct log *log)
{
	struct error err;

	log->following = false;
	if (!log->refused &&
	    chunk_table_finish(log, log->chunks.count, &err) < 0)
		log_add_damage(log, log->scanned);
}

struct log_status log_status(const struct log *log)
{
	return (struct log_status){
		.start_monotonic_ns = log->clocks.start_monotonic,
		.start_realtime_ns = log->clocks.start_realtime,
		.end_ns = MIN(log->end_ns, log->limit_ns),
		.file_size = log->file_size,
		.record_bytes = log->record_bytes,
		.cut = !log->ended,
		.damaged_chunks = log->damage->count,
		.first_damage_offset = log->damage->first_offset,
	};
}

const char *log_fact(const struct log *log, const char *key)
{
	return fact_find(log_facts(log), key);
}

const struct log_fact *log_facts(const struct log *log)
{
	return facts_list(&log->preamble.facts);
}

struct rec_sync log_sync_at(const struct log *log, s64 ns)
{
	u64 monotonic = log->clocks.start_monotonic + ns;
	struct rec_sync before = {};

	array_for_each(sync, &log->syncs)
		if (sync == log->syncs.at ||
		    (s64)(sync->monotonic - monotonic) <= 0)
			before = *sync;
	return sync_moved(&before, monotonic);
}

void log_for_each_jump(const struct log *log, log_sync_fn *fn, void *arg)
{
	struct rec_sync last = log_sync_at(log, 0);

	array_for_each(sync, &log->syncs) {
		s64 ns = (s64)(sync->monotonic - log->clocks.start_monotonic);

		if (sync->monotonic <= last.monotonic || ns > log->end_ns ||
		    !sync_jumps(&last, sync))
			continue;
		last = *sync;
		fn(sync, arg);
	}
}

const struct dictionary *log_dictionary(const struct log *log)
{
	return &log->preamble.dictionary;
}

s64 log_clock_to_ns(const struct log *log, const struct log_record *record,
		    u64 clock)
{
	const struct chunk *chunk = &log->chunks.at[record->chunk];

	return MAX(0, clocks_ns(&log->clocks, chunk->header.clock,
				chunk->lines_seen, clock));
}
