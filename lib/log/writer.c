// SPDX-License-Identifier: MIT
#include "lib/log/writer.h"

#include <errno.h>
#include <zstd.h>

#include "lib/base/cpulist.h"
#include "lib/base/io.h"
#include "lib/log/format.h"
#include "lib/log/planes.h"
#include "lib/log/preamble.h"

/* Higher levels gain little on planes, and rtmond's time is the user's. */
#define COMPRESSION_LEVEL 1

struct log_writer {
	log_write_fn *output;
	void *arg;
	const struct dictionary *dictionary;
	int error;
	u64 offset;
	u64 start;
	bool started;
	u16 sequences[MAX_CPUS];

	struct chunk_header index[INDEX_ENTRIES];
	size_t index_count;
	u64 index_offset;

	ZSTD_CCtx *zstd; /* NULL unless compressing */
	ARRAY(u8) planes;
	ARRAY(u8) packed;
};

static void write_parts(struct log_writer *writer, const void *head,
			size_t head_size, const void *rest, size_t rest_size)
{
	const struct iovec parts[] = { { (void *)head, head_size },
				       { (void *)rest, rest_size } };

	if (!writer->error)
		writer->error = writer->output(writer->arg, parts);
	if (!writer->error)
		writer->offset += head_size + rest_size;
}

/* Gives each plane a zstd block, and so a Huffman code, of its own. */
static bool compress_parts(struct log_writer *writer, const void *bytes,
			   const size_t *ends, size_t count, size_t limit)
{
	ZSTD_inBuffer in = { bytes, 0, 0 };
	ZSTD_outBuffer out;

	writer->packed.count = 0;
	array_reserve(&writer->packed, limit);
	out = (ZSTD_outBuffer){ writer->packed.at, limit, 0 };
	ZSTD_CCtx_reset(writer->zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setPledgedSrcSize(writer->zstd, ends[count - 1]);
	for (size_t i = 0; i < count; i++) {
		in.size = ends[i];
		if (ZSTD_compressStream2(writer->zstd, &out, &in,
					 i + 1 < count ? ZSTD_e_flush :
							 ZSTD_e_end))
			return false;
	}
	writer->packed.count = out.pos;
	return true;
}

/* Returns PLAIN if compressing does not make it smaller. */
static enum chunk_encoding compress(struct log_writer *writer, u8 type,
				    const void *payload, size_t size)
{
	struct planes planes;

	array_reserve(&writer->planes, planes_bound(size));
	if (type == CHUNK_RECORDS &&
	    planes_split(writer->dictionary, payload, size, writer->planes.at,
			 &planes) &&
	    compress_parts(writer, writer->planes.at, planes.ends, PLANE_COUNT,
			   size))
		return ENCODING_PLANES;
	if (compress_parts(writer, payload, &size, 1, size))
		return ENCODING_ZSTD;
	return ENCODING_PLAIN;
}

static void put_chunk(struct log_writer *writer, struct chunk_header *header,
		      const void *payload, size_t size)
{
	header->raw_size = size;
	if (writer->zstd && size)
		header->encoding =
			compress(writer, header->type, payload, size);
	if (header->encoding != ENCODING_PLAIN) {
		payload = writer->packed.at;
		size = writer->packed.count;
	}
	memcpy(header->magic, CHUNK_MAGIC, sizeof(header->magic));
	header->size = size;
	header->payload_sum = chunk_checksum(payload, size);
	header->header_sum = chunk_header_checksum(header);
	write_parts(writer, header, sizeof(*header), payload, size);
}

static void put_index(struct log_writer *writer)
{
	struct chunk_header header = { .type = CHUNK_INDEX,
				       .first = writer->index_offset };

	writer->index_offset = writer->offset;
	put_chunk(writer, &header, writer->index,
		  writer->index_count * sizeof(header));
	writer->index_count = 0;
}

static void put_indexed(struct log_writer *writer, struct chunk_header *header,
			const void *payload, size_t size)
{
	if (writer->index_count == INDEX_ENTRIES)
		put_index(writer);
	put_chunk(writer, header, payload, size);
	writer->index[writer->index_count++] = *header;
}

static struct log_writer *begin(const struct dictionary *dictionary,
				log_write_fn *output, void *arg,
				const struct log_fact *facts, bool compress)
{
	struct log_writer *writer = new_zeroed(struct log_writer, 1);
	struct file_header header = { FILE_MAGIC, FILE_BYTE_ORDER,
				      FILE_VERSION };
	size_t size;
	char *preamble = preamble_format(facts, dictionary, compress, &size);

	writer->output = output;
	writer->arg = arg;
	writer->dictionary = dictionary;
	if (size > RUN_SIZE_LIMIT)
		writer->error = -EMSGSIZE;
	write_parts(writer, &header, sizeof(header), "", 0);
	/* Never compressed: it is what says that compression is in use. */
	put_indexed(writer, &(struct chunk_header){ .type = CHUNK_PREAMBLE },
		    preamble, size);
	free(preamble);
	if (compress) {
		writer->zstd = must(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel,
				       COMPRESSION_LEVEL);
	}
	return writer;
}

static int to_descriptor(void *fd, const struct iovec parts[2])
{
	return io_write_both((int)(intptr_t)fd, parts);
}

struct log_writer *log_writer_new_through(log_write_fn *output, void *arg,
					  const struct log_fact *facts,
					  bool compress)
{
	return begin(dictionary_builtin(), output, arg, facts, compress);
}

struct log_writer *log_writer_new_for(const struct dictionary *dictionary,
				      int fd, const struct log_fact *facts,
				      bool compress)
{
	return begin(dictionary, to_descriptor, (void *)(intptr_t)fd, facts,
		     compress);
}

struct log_writer *log_writer_new(int fd, const struct log_fact *facts,
				  bool compress)
{
	return log_writer_new_for(dictionary_builtin(), fd, facts, compress);
}

void log_writer_start_at(struct log_writer *writer, u64 monotonic)
{
	writer->start = monotonic;
	writer->started = true;
}

void log_write_sync(struct log_writer *writer, const struct rec_sync *sync)
{
	struct chunk_header header = { .type = CHUNK_SYNC };
	struct rec_sync record = *sync;

	if (!writer->started)
		log_writer_start_at(writer, sync->monotonic);
	header.first = writer->start;
	record_stamp(&record, EV_SYNC, sync->monotonic);
	put_indexed(writer, &header, &record, sizeof(record));
}

void log_write_run(struct log_writer *writer, const struct origin *origin,
		   const struct run *run)
{
	struct chunk_header header = {
		.type = CHUNK_RECORDS,
		.origin = origin->kind,
		.clock = origin->clock,
		.cpu = (s16)origin->cpu,
		.pid = origin->pid,
		.tid = origin->tid,
		.first = run->first,
		.last = run->last,
	};

	if (!run->size)
		return;
	if (run->size > RUN_SIZE_LIMIT && !writer->error)
		writer->error = -EMSGSIZE;
	if (origin->kind == ORIGIN_CPU)
		header.sequence = writer->sequences[origin->cpu]++;
	put_indexed(writer, &header, run->records, run->size);
}

void log_write_notes(struct log_writer *writer, enum rtmon_clock clock,
		     struct run_builder *notes, size_t least)
{
	struct origin origin = { ORIGIN_NOTES, clock, NO_CPU, NO_TID, NO_TID };
	struct run run = run_built(notes);

	if (run.size < least)
		return;
	log_write_run(writer, &origin, &run);
	run_clear(notes);
}

/* The notes lie at the log's start, so that they cannot lengthen it. */
void log_write_anomalies(struct log_writer *writer,
			 const struct anomalies *anomalies)
{
	struct origin origin = { ORIGIN_DAEMON, RTMON_CLOCK_MONOTONIC, NO_CPU,
				 NO_TID, NO_TID };
	struct run_builder notes = {};
	struct run run;

	array_for_each(anomaly, &anomalies->list)
		anomaly_to_note(anomaly, run_add(&notes, EV_CLOCK_ANOMALY,
						 writer->start));
	run = run_built(&notes);
	log_write_run(writer, &origin, &run);
	run_free(&notes);
}

void log_write_hole(struct log_writer *writer, int cpu, u64 monotonic)
{
	struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_MONOTONIC, cpu, NO_TID,
				 NO_TID };
	u8 padding = EV_PADDING;

	writer->sequences[cpu]++;
	log_write_run(writer, &origin,
		      &(struct run){ &padding, 1, monotonic, monotonic });
}

void log_write_end(struct log_writer *writer)
{
	struct chunk_header end = { .type = CHUNK_END };

	put_index(writer);
	end.first = writer->index_offset;
	put_chunk(writer, &end, "", 0);
}

int log_writer_error(const struct log_writer *writer)
{
	return writer->error;
}

u64 log_writer_bytes(const struct log_writer *writer)
{
	return writer->offset;
}

void log_writer_free(struct log_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	free(writer->planes.at);
	free(writer->packed.at);
	free(writer);
}
