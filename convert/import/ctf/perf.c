// SPDX-License-Identifier: MIT
#include "convert/import/ctf/perf.h"

#include <fnmatch.h>

#include "lib/base/prefix.h"
#include "convert/import/ctf/lttng.h"

#define EARLY_LIMIT (64UL * 1024 * 1024)

/* These are the kernel's TRACE_FLAG_*, in common_flags. */
enum { IN_HARDIRQ = 0x08, IN_SOFTIRQ = 0x10, IN_NMI = 0x40 };

/* The head of an event in perf->early: its name and texts follow. */
struct early_event {
	u32 tid;
	u32 pid;
	u32 count;
};

static u32 id_in(const struct ftrace_event *flat, const char *name)
{
	u32 id = ftrace_tid(flat, name);

	return id == UNKNOWN_24 ? NO_TID : id;
}

static int cpu_in(const struct ftrace_event *flat)
{
	u32 cpu = ftrace_below(flat, "perf_cpu", MAX_CPUS);

	return cpu == MAX_CPUS ? NO_CPU : (int)cpu;
}

static void spread_arguments(struct perf *perf, const struct ctf_event *event)
{
	u64 args[CALL_ARGS];
	size_t count = ctf_member_list(event->payload, "args", args, CALL_ARGS);

	for (size_t i = 0; i < count; i++)
		ftrace_add_number(&perf->adapted, "arg", FORM_HEX, args[i]);
}

/* Without what perf adds, the fields are ftrace's own. */
static void copy_tracepoint(struct perf *perf, const struct ctf_event *event)
{
	for (const struct ftrace_field *field = event->flat.fields;
	     field < event->flat.fields + event->payload_count; field++) {
		if (has_prefix(field->name, "perf_") ||
		    has_prefix(field->name, "common_") ||
		    strstr(field->name, "syscall_nr"))
			continue;
		if (!strcmp(field->name, "args") && field->text)
			spread_arguments(perf, event);
		else
			ctf_event_copy_field(&perf->adapted, field,
					     field->name);
	}
}

/* perf_tid is in perf's own pid namespace, and -1 for a task that is dying. */
static void find_owner(struct ftrace_event *flat)
{
	u32 flags = ftrace_below(flat, "common_flags", UNKNOWN_32);

	if (ftrace_find(flat, "common_pid"))
		flat->tid = id_in(flat, "common_pid");
	if (flat->tid == id_in(flat, "perf_tid"))
		flat->pid = id_in(flat, "perf_pid");
	if (flags != UNKNOWN_32)
		flat->nesting = flags & IN_NMI	   ? NESTING_NMI :
				flags & IN_HARDIRQ ? NESTING_HARDIRQ :
				flags & IN_SOFTIRQ ? NESTING_SOFTIRQ :
						     NESTING_TASK;
}

/* A counter's sample has only the fields that perf gives everything. */
static bool is_tracepoint(const struct ctf_event *event)
{
	for (unsigned int i = 0; i < event->payload_count; i++)
		if (!has_prefix(event->flat.fields[i].name, "perf_"))
			return true;
	return false;
}

static bool take_tracepoint(struct perf *perf, struct ctf_event *event)
{
	const char *name = strchrnul(event->flat.name, ':');
	char bare[64] = {};

	find_owner(&event->flat);
	/* The name is system:event, and perhaps :modifiers. */
	name = *name ? name + 1 : event->flat.name;
	memcpy(bare, name, MIN(strcspn(name, ":/"), sizeof(bare) - 1));
	ctf_event_begin_copy(&perf->adapted, event, bare);
	copy_tracepoint(perf, event);
	/* The translator would make two events of an nmi_handler. */
	return strcmp(bare, "nmi_handler") != 0 &&
	       translator_take(perf->translator, &perf->adapted) == TRANSLATED;
}

/* Keeps a perf_comm, a perf_fork, a perf_mmap or another record that --all adds. */
static void keep_record(struct perf *perf, const struct ftrace_event *flat)
{
	translator_name_task(perf->translator, flat->ns, flat->tid, flat->pid,
			     ftrace_text(flat, "comm"));
	translator_keep(perf->translator, flat);
}

static void hold_text(struct perf *perf, const char *text)
{
	array_append(&perf->early, text, strlen(text) + 1);
}

/*
 * perf makes up records of what came before it, and gives them the time 0.
 * They are held until a real time is known.
 */
static void hold(struct perf *perf, const struct ftrace_event *flat)
{
	struct early_event head = { flat->tid, flat->pid, flat->count };
	char number[24];

	array_append(&perf->early, &head, sizeof(head));
	hold_text(perf, flat->name);
	for (const struct ftrace_field *field = flat->fields;
	     field < flat->fields + flat->count; field++) {
		snprintf(number, sizeof(number),
			 field->form == FORM_HEX ? "0x%" PRIx64 : "%" PRIu64,
			 field->number);
		hold_text(perf, field->name);
		hold_text(perf, field->text ?: number);
	}
}

static const char *next_text(const char **at)
{
	const char *text = *at;

	*at += strlen(text) + 1;
	return text;
}

static void begin(struct perf *perf, u64 ns)
{
	struct ftrace_event *adapted = &perf->adapted;
	struct early_event head;

	perf->has_begun = true;
	for (const char *at = perf->early.at;
	     at && at < perf->early.at + perf->early.count;) {
		memcpy(&head, at, sizeof(head));
		at += sizeof(head);
		ftrace_event_reset(adapted, next_text(&at), ns, NO_CPU);
		adapted->tid = head.tid;
		adapted->pid = head.pid;
		while (head.count--) {
			const char *name = next_text(&at);

			ftrace_add_text(adapted, name, next_text(&at));
		}
		keep_record(perf, adapted);
	}
	free(perf->early.at);
}

/* perf puts all its own records in the stream of CPU 0, so their CPU is unknown. */
static void take_record(struct perf *perf, struct ftrace_event *flat)
{
	flat->cpu = NO_CPU;
	flat->tid = id_in(flat, "tid") ?: NO_TID;
	flat->pid = id_in(flat, "pid") ?: NO_TID;
	if (perf->has_begun)
		keep_record(perf, flat);
	else
		hold(perf, flat);
}

void ctf_perf_take(struct perf *perf, struct ctf_event *event)
{
	struct ftrace_event *flat = &event->flat;
	bool is_record = has_prefix(flat->name, "perf_") &&
			 !strchr(flat->name, ':');

	if (!perf->has_begun &&
	    (flat->ns || !is_record || perf->early.count > EARLY_LIMIT))
		begin(perf, flat->ns);
	if (is_record) {
		take_record(perf, flat);
		return;
	}
	/* The first versions have one stream, and each event names its CPU. */
	if (flat->cpu == NO_CPU)
		flat->cpu = cpu_in(flat);
	flat->tid = id_in(flat, "perf_tid");
	if (is_tracepoint(event)) {
		if (take_tracepoint(perf, event))
			return;
	} else {
		flat->pid = id_in(flat, "perf_pid");
		if (ctf_perf_take_sample(perf, event))
			return;
	}
	translator_keep(perf->translator, flat);
}

void ctf_perf_open(struct perf *perf, struct log_builder *builder,
		   const struct ctf_trace *trace)
{
	const char *machine = ctf_env_text(trace, "machine");

	perf->translator = perf->extra.translator = builder->translator;
	if (trace->tracer != TRACER_PERF)
		return;
	builder->tracer = "perf";
	lttng_learn_kernel_version(&perf->translator->traits,
				   ctf_kernel_release(trace));
	if (!machine)
		return;
	builder->arch = must(strdup(machine));
	perf->splits_addresses =
		!fnmatch("@(x86_64|aarch64*|arm64|ppc64*|riscv64|loongarch64)",
			 machine, FNM_EXTMATCH);
}

void ctf_perf_close(struct perf *perf)
{
	if (!perf->has_begun)
		begin(perf, 0);
	ctf_perf_close_samplers(perf);
}
