// SPDX-License-Identifier: MIT
/* Imports traces in CTF 1.8, through libbabeltrace2. */
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/temp_path.h"
#include "convert/import/ctf/reimport.h"
#include "convert/import/ctf/perf.h"
#include "convert/import/importer.h"
#include "convert/import/ctf/lttng.h"

struct ctf_reader {
	struct subprocess *subprocess;
	struct ctf_merge merge;
	u64 bytes; /* of all the streams */
	struct log_builder builder;
	struct ctf_event event;
	struct lttng lttng;
	struct perf perf;
};

static char *copy_of(const char *text)
{
	return text ? must(strdup(text)) : NULL;
}

static const char *format_of(const struct ctf_trace *trace)
{
	if (trace->tracer == TRACER_PERF)
		return "perf's CTF";
	return trace->tracer == TRACER_OTHER ? "CTF" : "LTTng's CTF";
}

/* A loss in a program's trace must not make a CPU of the kernel's trace unknown. */
static void take_loss(struct ctf_reader *reader, const struct ctf_item *loss)
{
	bool is_of_program = reader->merge.traces.kernel &&
			     !ctf_is_of_kernel(loss->trace);

	translator_lose(reader->builder.translator,
			is_of_program ? NO_CPU : loss->cpu, loss->lost,
			loss->ns, loss->until_ns);
}

static void take_item(struct ctf_reader *reader, const struct ctf_item *item)
{
	if (!item->event) {
		take_loss(reader, item);
		return;
	}
	ctf_event_read(&reader->event, item);
	if (item->trace->tracer == TRACER_PERF)
		ctf_perf_take(&reader->perf, &reader->event);
	else
		lttng_take(&reader->lttng, &reader->event);
}

static int translate(struct ctf_reader *reader, struct error *err)
{
	const struct ctf_traces *traces = &reader->merge.traces;
	struct log_builder *builder = &reader->builder;
	int ret = log_builder_open(builder, reader->merge.import, err);
	const struct ctf_item *item;

	if (ret < 0)
		return ret;
	builder->host = copy_of(ctf_host(traces->primary));
	builder->kernel = copy_of(ctf_kernel_release(traces->primary));
	builder->is_of_program = !traces->kernel;
	builder->tracer = ctf_is_lttng(traces->primary) ? "lttng" : NULL;
	builder->realtime_offset = traces->realtime_offset;
	lttng_open(&reader->lttng, builder, traces);
	ctf_perf_open(&reader->perf, builder, traces->primary);
	do {
		item = ctf_merge_next(&reader->merge);
		if (item)
			take_item(reader, item);
	} while (item && subprocess_step(reader->subprocess,
					 reader->event.bytes, reader->bytes));
	ctf_perf_close(&reader->perf);
	lttng_close(&reader->lttng);
	ret = log_builder_write(builder, format_of(traces->primary), err);
	log_builder_close(builder);
	return ret;
}

static bool is_own_export(const struct ctf_traces *traces)
{
	array_for_each(trace, &traces->list)
		if ((*trace)->tracer != TRACER_RTMON)
			return false;
	return true;
}

static int read_ports(void *arg, const struct ctf_port *ports, size_t count,
		      struct error *err)
{
	struct ctf_reader *reader = arg;
	int ret = ctf_merge_open(&reader->merge, ports, count, err);

	if (ret < 0)
		return ret;
	if (is_own_export(&reader->merge.traces))
		return reimport_run(&reader->merge, reader->subprocess,
				    reader->bytes, err);
	return translate(reader, err);
}

static int read_traces(struct import *import, struct subprocess *subprocess,
		       void *arg, struct error *err)
{
	struct ctf_inputs *inputs = arg;
	struct ctf_reader reader = { subprocess,
				     { import, inputs },
				     inputs->bytes };

	return ctf_graph_run(inputs->list.at, inputs->list.count, read_ports,
			     &reader, err);
}

static int read_or_repair(struct import *import, struct ctf_inputs *inputs,
			  struct error *err)
{
	int ret = subprocess_run(import, read_traces, inputs, "libbabeltrace2",
				 err);

	if (ret != CTF_REFUSED)
		return ret;
	ret = ctf_repair(inputs, import, err) ?:
		      subprocess_run(import, read_traces, inputs,
				     "libbabeltrace2", err);
	temp_path_remove();
	return ret;
}

struct eventlogs {
	const char *directory;
	unsigned int count;
	char *first;
};

static void add_eventlog(void *arg, const char *file, u64 size)
{
	struct eventlogs *logs = arg;

	if (!logs->count++)
		logs->first = new_string("%s/%s", logs->directory, file);
}

/*
 * Reads an eventlog that has the compiler's metadata beside it, as OCaml's
 * manual advises for babeltrace.
 */
static int read_eventlog(struct import *import, const char *directory,
			 struct error *err)
{
	struct eventlogs logs = { directory };
	int fd, ret;

	ctf_for_each_stream(directory, add_eventlog, &logs);
	fd = logs.count == 1 ? open(logs.first, O_RDONLY | O_CLOEXEC) : -1;
	free(logs.first);
	if (logs.count != 1)
		return error_set(
			err, -ENOTUNIQ,
			"holds %u OCaml eventlogs, each with a clock of its own: name one",
			logs.count);
	if (fd < 0)
		return error_set(err, -errno, "cannot be read: %m");
	byte_reader_close(&import->in);
	byte_reader_open(&import->in, fd);
	ret = ocaml_importer.run(import, err);
	close(fd);
	return ret;
}

static int import_ctf(struct import *import, struct error *err)
{
	struct ctf_inputs inputs = {};
	int ret = ctf_find(&inputs, import, err);

	if (!ret && inputs.list.count == 1 &&
	    ctf_is_ocaml(inputs.list.at->path))
		ret = read_eventlog(import, inputs.list.at->path, err);
	else if (!ret)
		ret = read_or_repair(import, &inputs, err);
	ctf_inputs_free(&inputs);
	return ret;
}

/* The user may name a directory, or one file of a trace. */
static bool is_ctf(struct import *import)
{
	return import->in.is_directory ||
	       (import->file && ctf_has_file(import->file, &import->in));
}

const struct importer ctf_importer = {
	.matches = is_ctf,
	.run = import_ctf,
};
