// SPDX-License-Identifier: MIT
#include "lib/log/rewrite/first_context.h"

#include "lib/log/log.h"

struct first_contexts {
	cpu_set_t settled;
	struct rec_context contexts[MAX_CPUS]; /* all zeros is the idle task */
	struct log_entry entry;
};

struct rec_context *entry_make_context(struct log_entry *entry, int cpu, s64 ns)
{
	struct rec_context *context =
		entry_make(entry, EV_CONTEXT, ORIGIN_CPU, cpu, ns);

	context->tid = context->pid = NO_TID;
	context->birth = UNKNOWN_32;
	return context;
}

cpu_set_t log_live_cpus(const struct log *log)
{
	const char *online = log_fact(log, "online");
	cpu_set_t live;

	if (!online || cpulist_parse(online, &live, &(struct error){}) < 0)
		return log->recorded;
	for_each_cpu(cpu, &log->recorded)
		if (log->cpus[cpu].offset)
			CPU_SET(cpu, &live);
	CPU_AND(&live, &live, &log->recorded);
	return live;
}

static void take_first_record(const struct log_record *first, void *arg)
{
	const struct rec_gap *gap = first->data;
	struct first_contexts *firsts = arg;

	if (first->cpu == NO_CPU ||
	    (first->id == EV_GAP && gap->cause == GAP_CUT))
		return;
	CPU_SET(first->cpu, &firsts->settled);
	if (first->id == EV_CONTEXT)
		memcpy(&firsts->contexts[first->cpu], first->data,
		       sizeof(struct rec_context));
	else
		firsts->contexts[first->cpu].tid = NO_TID;
}

/* A CPU with no records never switched, so a TASK note tells what it ran. */
static void take_running_task(const struct log_record *note, void *arg)
{
	const struct rec_task *task = note->data;
	struct first_contexts *firsts = arg;
	struct rec_context *context;

	if (note->id != EV_TASK || !task->running || task->cpu >= MAX_CPUS ||
	    CPU_ISSET(task->cpu, &firsts->settled))
		return;
	CPU_SET(task->cpu, &firsts->settled);
	context = &firsts->contexts[task->cpu];
	context->tid = task->tid;
	context->pid = task->pid;
	context->birth = task->birth;
	context->kernel = task->kernel;
	memcpy(context->comm, task->comm, sizeof(context->comm));
}

void record_writer_add_first_contexts(struct record_writer *writer,
				      const struct log *log,
				      const cpu_set_t *cpus, s64 ns)
{
	struct first_contexts *firsts = new_zeroed(struct first_contexts, 1);
	bool tells = fact_has_word(log_fact(log, "classes"),
				   class_name(CLASS_TASK)) &&
		     !log_fact(log, "imported");

	log_for_each_first_record(log, take_first_record, firsts);
	log_for_each_note(log, 0, take_running_task, firsts);
	for_each_cpu(cpu, cpus) {
		struct rec_context *context =
			entry_make_context(&firsts->entry, cpu, ns);

		if (tells && firsts->contexts[cpu].tid != NO_TID) {
			*context = firsts->contexts[cpu];
			context->head.id = EV_CONTEXT;
			/* Any interrupt that logged the CONTEXT began later. */
			context->nesting = NESTING_TASK;
		}
		record_writer_add(writer, &firsts->entry);
	}
	free(firsts);
}
