// SPDX-License-Identifier: MIT
#include "convert/import/assembly.h"

#include <errno.h>

#include "lib/log/clocks.h"
#include "viewer/text/names.h"

/* Real clocks slip by microseconds. */
#define LONGEST_SLIP_NS (10 * NSEC_PER_MSEC)

struct spooled {
	struct origin origin;
	struct run run; /* whose records follow */
};

static void spool_run(void *arg, const struct origin *origin,
		      const struct run *run)
{
	struct assembly *assembly = arg;
	struct spooled head = { *origin, *run };

	if (assembly->spool_error)
		return;
	fwrite(&head, sizeof(head), 1, assembly->spool);
	fwrite(run->records, run->size, 1, assembly->spool);
	if (ferror(assembly->spool))
		assembly->spool_error = -errno;
}

static s32 call_by_name(const char *name)
{
	return syscall_number(ABI_NAMED, name);
}

int assembly_open(struct assembly *assembly, struct import *import,
		  struct error *err)
{
	static const struct translator_ops ops = { spool_run, call_by_name };
	int fd = import_scratch(err);

	if (fd < 0)
		return fd;
	*assembly = (struct assembly){
		.import = import,
		.translator = translator_new(&ops, assembly),
		.spool = must(fdopen(fd, "w+")),
	};
	return 0;
}

void assembly_close(struct assembly *assembly)
{
	translator_free(assembly->translator);
	fclose(assembly->spool);
	free(assembly->host);
	free(assembly->kernel);
	free(assembly->arch);
}

void assembly_expect_cpus(struct assembly *assembly, u64 count)
{
	for (u64 cpu = 0; count <= MAX_CPUS && cpu < count; cpu++)
		CPU_SET(cpu, &assembly->translator->cpus);
}

bool assembly_take(struct assembly *assembly, const struct ftrace_event *event)
{
	enum translation result = translator_take(assembly->translator, event);

	if (result == NO_ENTRY)
		translator_keep(assembly->translator, event);
	return result != MALFORMED;
}

/* Without switches, the class task would promise states that are not there. */
static void list_classes(struct text *list, const u64 by_id[RECORD_IDS])
{
	const struct record_def *defs = dictionary_builtin()->records;
	unsigned long classes = 0;

	for (int id = 0; id < RECORD_IDS; id++)
		if (by_id[id] && defs[id].is_event &&
		    (defs[id].class != CLASS_TASK || id == EV_SWITCH))
			classes |= BIT(defs[id].class);
	for (int class = 0; class < CLASS_META; class ++)
		if (classes & BIT(class))
			text_printf(list, "%s%s", list->count ? "," : "",
				    class_name(class));
}

static struct log_writer *begin_log(const struct assembly *assembly,
				    const char *format)
{
	const u64 *by_id = assembly->translator->by_id;
	char *cpus = cpulist_format(&assembly->translator->cpus);
	struct text classes = {};
	struct log_writer *writer;

	list_classes(&classes, by_id);
	writer = log_writer_new(
		assembly->import->log,
		(const struct log_fact[]){
			{ "recorder", "rtview " RTMON_VERSION },
			{ "imported", format },
			{ "partial",
			  import_is_flawed(assembly->import) ? "yes" : NULL },
			{ "host", assembly->import->host ?: assembly->host },
			{ "kernel", assembly->kernel },
			{ "arch", assembly->import->arch ?: assembly->arch },
			{ "cpus", cpus },
			{ "classes", text_string(&classes) },
			{ "unended",
			  by_id[EV_FAULT_END] || by_id[EV_SIGRETURN] ? NULL :
								       "yes" },
			{},
		},
		false);
	text_free(&classes);
	free(cpus);
	return writer;
}

void write_sync_at(struct log_writer *writer, u64 ns, u64 offset)
{
	log_write_sync(writer,
		       &(struct rec_sync){ .monotonic = ns,
					   .boottime = ns,
					   .realtime = offset ? ns + offset : 0,
					   .horizon = ns });
}

static u8 choose_abi(const struct assembly *assembly)
{
	const struct translator *translator = assembly->translator;
	const char *arch = assembly->import->arch ?: assembly->arch;
	u8 abi = arch ? abi_of_arch(arch) : translator_evident_abi(translator);

	if (abi == UNKNOWN_8 && !arch && translator->traits.numbered_calls)
		import_warn(
			assembly->import,
			"does not show its architecture, so system calls have no names: give --arch");
	return abi;
}

static void fill_in_abi(const struct spooled *spooled, u8 abi)
{
	for_each_record(place, &spooled->origin, &spooled->run) {
		struct rec_syscall_end *call = (void *)place.record;

		if ((record_id(call) == EV_SYSCALL_BEGIN ||
		     record_id(call) == EV_SYSCALL_END) &&
		    call->abi == UNKNOWN_8)
			call->abi = abi;
	}
}

static void copy_runs(const struct assembly *assembly,
		      struct log_writer *writer)
{
	void *records = must(malloc(RUN_SIZE_LIMIT));
	u8 abi = choose_abi(assembly);
	struct spooled spooled;

	while (fread(&spooled, sizeof(spooled), 1, assembly->spool) &&
	       fread(records, spooled.run.size, 1, assembly->spool)) {
		spooled.run.records = records;
		if (assembly->translator->traits.numbered_calls)
			fill_in_abi(&spooled, abi);
		log_write_run(writer, &spooled.origin, &spooled.run);
	}
	free(records);
}

static int check_span(const struct assembly *assembly, const char *format,
		      struct error *err)
{
	const struct translator *translator = assembly->translator;

	if (translator->first_ns == UINT64_MAX)
		return error_set(err, -ENODATA,
				 "is %s, but has no event that can be read",
				 format);
	if (translator->last_ns - translator->first_ns > TIME_LIMIT_NS)
		return error_set(
			err, -ERANGE,
			"has times more than ten years apart, so some are damaged");
	return 0;
}

static void warn_of_flaws(const struct assembly *assembly)
{
	const struct translator *translator = assembly->translator;
	struct text step = {};

	if (translator->uncounted_losses)
		import_warn(assembly->import,
			    "does not count the events of %" PRIu64
			    " of its losses, so totals leave them out",
			    translator->uncounted_losses);
	if (translator->longest_step_back_ns < LONGEST_SLIP_NS)
		return;
	text_duration(&step, (s64)translator->longest_step_back_ns);
	import_flaw(
		assembly->import,
		"steps back in time by %s, so what follows has wrong times: is it two traces in one file?",
		text_string(&step));
	text_free(&step);
}

int assembly_write(struct assembly *assembly, const char *format,
		   struct error *err)
{
	struct translator *translator = assembly->translator;
	int ret = check_span(assembly, format, err);
	struct log_writer *writer;

	if (ret < 0)
		return ret;
	translator_flush(translator);
	if (assembly->spool_error || fseek(assembly->spool, 0, SEEK_SET) < 0)
		return import_scratch_failed(assembly->spool_error ?: -errno,
					     err);
	warn_of_flaws(assembly);
	writer = begin_log(assembly, format);
	write_sync_at(writer, translator->first_ns, assembly->realtime_offset);
	write_sync_at(writer, translator->last_ns, assembly->realtime_offset);
	log_write_anomalies(writer, &translator->steps_back);
	copy_runs(assembly, writer);
	log_write_end(writer);
	ret = ferror(assembly->spool) ? -EIO : log_writer_error(writer);
	log_writer_free(writer);
	return ret ? import_scratch_failed(ret, err) : 0;
}
