// SPDX-License-Identifier: MIT
/* Imports trace-cmd's files, through libtracecmd. */
#include <errno.h>
#include <sys/stat.h>
#include <trace-cmd.h>

#include "lib/ftrace/binary.h"
#include "convert/import/log_builder.h"
#include "convert/import/importer.h"
#include "convert/import/subprocess.h"

#define DAT_MAGIC "\x17\x08\x44tracing"
/* The library may hold all of a compressed file, unpacked. */
#define MEMORY_RATIO 16

struct dat_reader {
	struct log_builder builder;
	struct subprocess *subprocess;
	ARRAY(struct tracecmd_input *) buffers;
	struct binary_event binary;
	u64 bytes;
	u64 bad_records;
};

static bool take_event(struct dat_reader *reader, struct tracecmd_input *buffer,
		       struct tep_record *record)
{
	u16 instance = 0;

	if (!binary_event_read(&reader->binary, tracecmd_get_tep(buffer),
			       record))
		return false;
	while (reader->buffers.at[instance] != buffer)
		instance++;
	reader->binary.event.instance = instance;
	return log_builder_take(&reader->builder, &reader->binary.event);
}

static int take_record(struct tracecmd_input *buffer, struct tep_record *record,
		       int cpu, void *arg)
{
	struct dat_reader *reader = arg;

	if ((unsigned int)record->cpu >= MAX_CPUS) {
		reader->bad_records++;
		return 0;
	}
	if (record->missed_events)
		translator_lose(reader->builder.translator, record->cpu,
				record->missed_events < 0 ?
					UNCOUNTED :
					record->missed_events,
				0, record->ts);
	reader->bad_records += !take_event(reader, buffer, record);
	reader->bytes += record->record_size;
	return subprocess_step(reader->subprocess, reader->bytes, 0) ? 0 : -1;
}

static void learn_machine(struct kernel_traits *traits, struct tep_handle *tep)
{
	traits->x86 = tep_find_event_by_name(tep, NULL, "local_timer_entry") ||
		      tep_find_event_by_name(tep, NULL, "page_fault_user");
	traits->wide = tep_get_header_page_size(tep) == sizeof(u64);
}

static void read_buffers(struct dat_reader *reader, struct tracecmd_input *top)
{
	struct import *import = reader->builder.import;

	*array_push(&reader->buffers) = top;
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *buffer =
			tracecmd_buffer_instance_handle(top, i);

		if (buffer)
			*array_push(&reader->buffers) = buffer;
		else
			import_flaw(import,
				    "has an instance, %s, that cannot be read",
				    tracecmd_buffer_instance_name(top, i));
	}
	learn_machine(&reader->builder.translator->traits,
		      tracecmd_get_tep(top));
	log_builder_expect_cpus(&reader->builder,
				tep_get_cpus(tracecmd_get_tep(top)));
	tracecmd_iterate_events_multi(reader->buffers.at,
				      (int)reader->buffers.count, take_record,
				      reader);
	if (reader->bad_records)
		import_flaw(import,
			    "has %" PRIu64 " record%s that cannot be read",
			    reader->bad_records,
			    reader->bad_records == 1 ? "" : "s");
	free(reader->buffers.at);
}

/* The library's handles are not closed: they end with the subprocess. */
static int read_file(struct import *import, struct subprocess *subprocess,
		     void *unused, struct error *err)
{
	struct dat_reader reader = { .subprocess = subprocess };
	struct tracecmd_input *top;
	struct stat status = {};
	int ret;

	stat(import->file, &status);
	subprocess_limit_memory(MEMORY_RATIO * status.st_size);
	tracecmd_set_loglevel(TEP_LOG_NONE);
	top = tracecmd_open_head(import->file, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!top)
		return error_set(
			err, -EINVAL,
			"is a trace.dat whose header libtracecmd cannot read: it is cut short, damaged, or not of version 6 or 7");
	if (tracecmd_init_data(top) < 0)
		return error_set(
			err, -EINVAL,
			"is a trace.dat whose events libtracecmd cannot find: it is cut short or damaged");
	ret = log_builder_open(&reader.builder, import, err);
	if (ret < 0)
		return ret;
	reader.builder.tracer = "trace-cmd";
	read_buffers(&reader, top);
	ret = log_builder_write(&reader.builder, "a trace.dat", err);
	log_builder_close(&reader.builder);
	return ret;
}

static int import_trace_dat(struct import *import, struct error *err)
{
	return subprocess_run(import, read_file, NULL, "libtracecmd", err);
}

static bool is_trace_dat(struct import *import)
{
	return byte_reader_starts_with(&import->in, DAT_MAGIC);
}

const struct importer trace_dat_importer = {
	.matches = is_trace_dat,
	.needs_file = true,
	.run = import_trace_dat,
};
