// SPDX-License-Identifier: MIT
#include "viewer/report/timings.h"

#include "viewer/report/table.h"
#include "viewer/text/names.h"

enum stall { MINOR_FAULT, MAJOR_FAULT, RECLAIM, COMPACTION, LOCK };

static const char *const stall_names[] = {
	[MINOR_FAULT] = "minor_fault", [MAJOR_FAULT] = "major_fault",
	[RECLAIM] = "reclaim",	       [COMPACTION] = "compaction",
	[LOCK] = "kernel_lock",
};

static const struct {
	const char *key;
	const char *title;
	bool can_fail;
} groups[TIMING_GROUPS] = {
	[TIMING_INTERRUPT] = { "interrupts", "interrupt" },
	[TIMING_SYSCALL] = { "syscalls", "system call", true },
	[TIMING_HANDLER] = { "handlers", "signal handler" },
	[TIMING_SPAN] = { "spans", "span" },
	[TIMING_KERNEL] = { "stalls", "stall" },
	[TIMING_DISK] = { "disks", "disk", true },
};

static struct timing *count(struct timings *timings, const struct event *event,
			    enum timing_group group, u32 subject)
{
	u64 key = (u64)group << 32 | subject;
	u32 number = map_get(&timings->numbers, key);
	struct timing *timing;

	if (number == MAP_NONE) {
		number = timings->all.count;
		map_put(&timings->numbers, key, number);
		*array_push(&timings->all) =
			(struct timing){ group, subject, .max_ns = NO_TIME,
					 .max_at_ns = NO_TIME };
	}
	timing = &timings->all.at[number];
	timing->count++;
	if (event->duration_ns == NO_TIME)
		return timing;
	timing->timed++;
	/* Overlapping requests of a forged log could add up to anything. */
	timing->total_ns =
		MIN(timing->total_ns + event->duration_ns, INT64_MAX / 2);
	if (event->duration_ns > timing->max_ns) {
		timing->max_ns = event->duration_ns;
		timing->max_at_ns = event->record.ns - event->duration_ns;
	}
	return timing;
}

void timings_add(struct timings *timings, const struct event *event)
{
	const struct rec_syscall_end *call = event->record.data;
	const struct rec_fault_end *fault = event->record.data;
	const struct rec_disk_done *disk = event->record.data;

	switch (event->record.id) {
	case EV_INTREXIT:
		count(timings, event, TIMING_INTERRUPT, event->label);
		break;
	case EV_SYSCALL_END:
		count(timings, event, TIMING_SYSCALL, event->who)->errors +=
			call->ret < 0 && call->ret >= -MAX_ERRNO;
		break;
	case EV_SIGRETURN:
		count(timings, event, TIMING_HANDLER, event->who);
		break;
	case EV_SPAN_END:
		count(timings, event, TIMING_SPAN, event->who);
		break;
	case EV_FAULT_END:
		count(timings, event, TIMING_KERNEL,
		      fault->major ? MAJOR_FAULT : MINOR_FAULT);
		break;
	case EV_RECLAIM_END:
		count(timings, event, TIMING_KERNEL, RECLAIM);
		break;
	case EV_COMPACT_END:
		count(timings, event, TIMING_KERNEL, COMPACTION);
		break;
	case EV_LOCK_DONE:
		count(timings, event, TIMING_KERNEL, LOCK);
		break;
	case EV_DISK_DONE:
		count(timings, event, TIMING_DISK,
		      disk->device << 8 | disk->direction)
			->errors += disk->error != UNKNOWN_8;
		break;
	default:
		break;
	}
}

static int compare_timings(const void *left, const void *right)
{
	const struct timing *a = left, *b = right;

	if (a->total_ns != b->total_ns)
		return a->total_ns > b->total_ns ? -1 : 1;
	return (a->subject > b->subject) - (a->subject < b->subject);
}

void timings_rank(struct timings *timings)
{
	if (timings->all.count)
		qsort(timings->all.at, timings->all.count,
		      sizeof(*timings->all.at), compare_timings);
}

static void json_subject(struct text *out, const struct model *model,
			 const struct timing *timing)
{
	u32 subject = timing->subject;
	bool known = subject != UNKNOWN_32;

	switch (timing->group) {
	case TIMING_INTERRUPT:
		json_string(out, "name", model_label(model, subject)->name);
		json_optional(out, "irq", model_label(model, subject)->irq,
			      UNKNOWN_32);
		json_optional(out, "level", model_label(model, subject)->level,
			      UNKNOWN_8);
		json_string(out, "kind",
			    enum_name(MEANS_LABEL_KIND,
				      model_label(model, subject)->kind));
		break;
	case TIMING_SYSCALL:
		json_string(out, "name", syscall_name(subject));
		json_optional(out, "nr", known ? (s64)CALL_NR(subject) : -1,
			      -1);
		json_string(out, "abi",
			    enum_name(MEANS_ABI, CALL_ABI(subject)));
		break;
	case TIMING_HANDLER:
		json_optional(out, "sig", subject, UNKNOWN_32);
		break;
	case TIMING_SPAN:
		json_string(out, "name",
			    known ? model_string(model, subject) : NULL);
		break;
	case TIMING_KERNEL:
		json_string(out, "name", stall_names[subject]);
		break;
	default:
		json_string(out, "device",
			    model_label(model, subject >> 8)->name);
		json_string(out, "direction",
			    enum_name(MEANS_DIRECTION, subject & 0xff));
	}
}

static void json_timing(struct text *out, const struct model *model,
			const struct timing *timing)
{
	json_open(out, NULL, '{');
	json_subject(out, model, timing);
	json_unsigned(out, "count", timing->count);
	json_unsigned(out, "timed", timing->timed);
	if (groups[timing->group].can_fail)
		json_unsigned(out, "errors", timing->errors);
	json_signed(out, "total_ns", timing->total_ns);
	json_optional(out, "max_ns", timing->max_ns, NO_TIME);
	json_optional(out, "max_at_ns", timing->max_at_ns, NO_TIME);
	json_close(out, '}');
}

void timings_put_json(struct timings *timings)
{
	struct text *out = &timings->report->out;

	for (int group = 0; group < TIMING_GROUPS; group++) {
		json_open(out, groups[group].key, '[');
		array_for_each(timing, &timings->all)
			if (timing->group == group)
				json_timing(out, timings->report->model,
					    timing);
		json_close(out, ']');
	}
}

static void text_subject(struct text *out, const struct model *model,
			 const struct timing *timing)
{
	u32 subject = timing->subject;

	if (subject == UNKNOWN_32) {
		text_add(out, "unknown");
		return;
	}
	switch (timing->group) {
	case TIMING_INTERRUPT:
		text_row(out, model, (struct row){ ROW_IRQ, subject, 0 });
		break;
	case TIMING_SYSCALL:
		text_syscall(out, model, subject);
		if (CALL_ABI(subject) == ABI_I386 ||
		    CALL_ABI(subject) == ABI_ARM)
			text_add(out, " (32-bit)");
		break;
	case TIMING_HANDLER:
		text_signal(out, subject);
		break;
	case TIMING_SPAN:
		text_untrusted(out, model_string(model, subject), SIZE_MAX);
		break;
	case TIMING_KERNEL:
		text_add(out, stall_names[subject]);
		break;
	default:
		text_label(out, model, subject >> 8);
		text_printf(out, " %s",
			    enum_name(MEANS_DIRECTION, subject & 0xff) ?:
									 "other");
	}
}

static void text_timing(struct table *table, const struct model *model,
			const struct timing *timing)
{
	text_subject(table_row(table), model, timing);
	text_grouped(table_cell(table), timing->count);
	if (timing->errors)
		text_grouped(table_cell(table), timing->errors);
	else
		text_char(table_cell(table), '-');
	table_duration(table, timing->timed ? timing->total_ns : NO_TIME);
	table_duration(table, timing->timed ?
				      timing->total_ns / (s64)timing->timed :
				      NO_TIME);
	table_duration(table, timing->max_ns);
	if (timing->timed)
		text_seconds(table_cell(table), timing->max_at_ns, 6);
	else
		text_char(table_cell(table), '-');
}

void timings_put_text(struct timings *timings)
{
	for (int group = 0; group < TIMING_GROUPS; group++) {
		struct table table = {};

		table_titles(&table, groups[group].title, "count", "errors",
			     "total", "mean", "longest", "at", NULL);
		array_for_each(timing, &timings->all)
			if (timing->group == group)
				text_timing(&table, timings->report->model,
					    timing);
		table_print(&table, &timings->report->out);
	}
}

void timings_free(struct timings *timings)
{
	free(timings->all.at);
	map_free(&timings->numbers);
}
