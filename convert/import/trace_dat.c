// SPDX-License-Identifier: MIT
/* Imports trace-cmd's files, through libtracecmd. */
#include <errno.h>
#include <sys/stat.h>
#include <trace-cmd.h>

#include "lib/ftrace/binary.h"
#include "convert/import/dat_clock.h"
#include "convert/import/log_builder.h"
#include "convert/import/importer.h"
#include "convert/import/subprocess.h"

/* The library may hold all of a compressed file, unpacked. */
#define MEMORY_RATIO 16
/* The timers among so many records give a cycle counter's rate well enough. */
#define CALIBRATION_RECORDS (1024 * 1024UL)

/* The library exports these, but declares them in a header that is not installed. */
struct tep_record *tracecmd_peek_data(struct tracecmd_input *handle, int cpu);
void tracecmd_set_flag(struct tracecmd_input *handle, int flag);
#define TRACECMD_FL_RAW_TS 8

struct dat_reader {
	struct log_builder builder;
	struct subprocess *subprocess;
	struct dat_options options;
	struct dat_clock clock;
	ARRAY(struct tracecmd_input *) buffers;
	struct binary_event binary;
	u64 records; /* of the calibration */
	u64 bytes;
	u64 bad_records;
};

static bool take_event(struct dat_reader *reader, struct tracecmd_input *buffer,
		       struct tep_record *record, u64 ns)
{
	struct ftrace_event *event = &reader->binary.event;

	if (!binary_event_read(&reader->binary, tracecmd_get_tep(buffer),
			       record))
		return false;
	event->ns = ns;
	while (reader->buffers.at[event->instance] != buffer)
		event->instance++;
	return log_builder_take(&reader->builder, event);
}

/* Writes, once, the loss that comes before @record, which may be NULL. */
static void take_loss(struct dat_reader *reader, struct tep_record *record)
{
	if (!record || !record->missed_events)
		return;
	translator_lose(reader->builder.translator, record->cpu,
			record->missed_events < 0 ? UNCOUNTED :
						    record->missed_events,
			0, dat_clock_ns(&reader->clock, record->ts));
	record->missed_events = 0;
}

static int take_record(struct tracecmd_input *buffer, struct tep_record *record,
		       int cpu, void *arg)
{
	struct dat_reader *reader = arg;
	u64 ns = dat_clock_ns(&reader->clock, record->ts);

	if ((unsigned int)record->cpu >= MAX_CPUS) {
		reader->bad_records++;
		return 0;
	}
	take_loss(reader, record);
	reader->bad_records += !take_event(reader, buffer, record, ns);
	/* Another instance's events may lie within a loss, and would hide its start. */
	if (!reader->builder.has_one_instance)
		take_loss(reader, tracecmd_peek_data(buffer, record->cpu));
	reader->bytes += record->record_size;
	return subprocess_step(reader->subprocess, reader->bytes, 0) ? 0 : -1;
}

static int sample_clock(struct tracecmd_input *buffer,
			struct tep_record *record, int cpu, void *arg)
{
	struct dat_reader *reader = arg;
	const struct ftrace_event *event = &reader->binary.event;
	s64 now;

	if (binary_event_read(&reader->binary, tracecmd_get_tep(buffer),
			      record) &&
	    !strcmp(event->name, "hrtimer_expire_entry") &&
	    ftrace_decimal(event, "now", &now))
		dat_clock_sample(&reader->clock, record->ts, now);
	return ++reader->records < CALIBRATION_RECORDS ? 0 : -1;
}

/* Returns NULL if the instance is fit to read, and otherwise why it is not. */
static const char *add_instance(struct dat_reader *reader,
				struct tracecmd_input *top, int index)
{
	struct tracecmd_input *buffer;

	if (!dat_clock_is_shared(&reader->clock, &reader->options,
				 tracecmd_buffer_instance_name(top, index)))
		return "is left out, since it has a clock of its own: give each instance the same clock with -C";
	buffer = tracecmd_buffer_instance_handle(top, index);
	if (!buffer)
		return "cannot be read";
	*array_push(&reader->buffers) = buffer;
	return NULL;
}

/* The library's handles are not closed: they end with the subprocess. */
static int open_buffers(struct dat_reader *reader, bool warns,
			struct error *err)
{
	struct import *import = reader->builder.import;
	struct tracecmd_input *top =
		tracecmd_open_head(import->file, TRACECMD_FL_LOAD_NO_PLUGINS);
	int ret;

	if (!top)
		return error_set(
			err, -EINVAL,
			"is a trace.dat whose header libtracecmd cannot read: it is cut short, damaged, or not of version 6 or 7");
	if (reader->clock.unit != UNIT_NS)
		tracecmd_set_flag(top, TRACECMD_FL_RAW_TS);
	ret = tracecmd_init_data(top);
	if (ret > 0)
		return error_set(
			err, -ENOTSUP,
			"is a trace.dat that holds a latency tracer's text: pipe `trace-cmd report` of it to `rtview -`");
	if (ret < 0)
		return error_set(
			err, -EINVAL,
			"is a trace.dat whose events libtracecmd cannot find: it is cut short or damaged");
	reader->buffers.count = 0;
	*array_push(&reader->buffers) = top;
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		const char *why = add_instance(reader, top, i);

		if (why && warns)
			import_flaw(import, "has an instance, %s, that %s",
				    tracecmd_buffer_instance_name(top, i), why);
	}
	return 0;
}

static void calibrate(struct dat_reader *reader)
{
	struct dat_clock *clock = &reader->clock;

	if (open_buffers(reader, false, &(struct error){}) < 0)
		return;
	tracecmd_iterate_events_multi(reader->buffers.at,
				      (int)reader->buffers.count, sample_clock,
				      reader);
	dat_clock_calibrate(clock);
	if (clock->unit == UNIT_SCALED)
		import_warn(
			reader->builder.import,
			"has times in ticks: they are converted at %.1f MHz, which is the rate that its timers show",
			1e3 * NSEC_PER_SEC /
				(double)dat_clock_ns(clock, NSEC_PER_SEC));
}

static void learn_clock(struct dat_reader *reader)
{
	struct log_builder *builder = &reader->builder;
	struct dat_clock *clock = &reader->clock;

	dat_clock_choose(clock, &reader->options);
	if (clock->unit == UNIT_CYCLES)
		calibrate(reader);
	builder->translator->monotonic = clock->is_monotonic;
	builder->in_ticks = clock->unit == UNIT_CYCLES ||
			    clock->unit == UNIT_EVENTS;
	if (clock->unit == UNIT_UPTIME)
		builder->clock_step_ns = UPTIME_STEP_NS;
}

static void learn_machine(struct log_builder *builder, struct tep_handle *tep)
{
	struct kernel_traits *traits = &builder->translator->traits;

	traits->x86 = tep_find_event_by_name(tep, NULL, "local_timer_entry") ||
		      tep_find_event_by_name(tep, NULL, "page_fault_user");
	traits->wide = tep_get_header_page_size(tep) == sizeof(u64);
	log_builder_expect_cpus(builder, tep_get_cpus(tep));
}

/* The kernel does not mark where it dropped these, but a full buffer stays full. */
static void take_dropped(struct dat_reader *reader)
{
	struct translator *translator = reader->builder.translator;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (reader->options.dropped[cpu] && translator->last_ns)
			translator_lose(translator, cpu,
					reader->options.dropped[cpu], 0,
					translator->last_ns);
}

static int read_buffers(struct dat_reader *reader, struct error *err)
{
	struct log_builder *builder = &reader->builder;
	int ret = open_buffers(reader, true, err);

	if (ret < 0)
		return ret;
	builder->tracer = "trace-cmd";
	builder->filtered = reader->options.follows_tasks;
	builder->has_one_instance = reader->buffers.count == 1;
	learn_machine(builder, tracecmd_get_tep(reader->buffers.at[0]));
	tracecmd_iterate_events_multi(reader->buffers.at,
				      (int)reader->buffers.count, take_record,
				      reader);
	take_dropped(reader);
	if (reader->bad_records)
		import_flaw(builder->import,
			    "has %" PRIu64 " record%s that cannot be read",
			    reader->bad_records,
			    reader->bad_records == 1 ? "" : "s");
	return log_builder_write(builder, "a trace.dat", err);
}

static int read_file(struct import *import, struct subprocess *subprocess,
		     void *unused, struct error *err)
{
	struct dat_reader reader = { .subprocess = subprocess };
	int ret = log_builder_open(&reader.builder, import, err);
	struct stat status = {};

	if (ret < 0)
		return ret;
	stat(import->file, &status);
	subprocess_limit_memory(MEMORY_RATIO * status.st_size);
	tracecmd_set_loglevel(TEP_LOG_NONE);
	dat_options_read(&reader.options, import->file);
	learn_clock(&reader);
	ret = read_buffers(&reader, err);
	free(reader.buffers.at);
	dat_options_free(&reader.options);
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
