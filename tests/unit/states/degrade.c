// SPDX-License-Identifier: MIT
#include "tests/unit/states/degrade.h"

#include <fnmatch.h>

#include "tests/unit/chaos.h"

#define FLAGS_WIDTH 6 /* with the space that follows */
#define MOST_CHOSEN 3

/* The tasks that a filter lets through. */
struct chosen {
	u32 count;
	u32 tids[MOST_CHOSEN];
	char names[MOST_CHOSEN][16];
};

static bool matches(const char *pattern, const char *kind)
{
	return !fnmatch(pattern, kind, FNM_EXTMATCH);
}

enum kind_role degraded_role(const char *kind)
{
	if (matches("@(" STACK_LINE "|" FUNCTION_LINE
		    "|tlb_flush|x86_fpu_*|kfree|sched_stat_*)",
		    kind))
		return ROLE_UNRELATED;
	if (matches("@(sys_*|hrtimer_*|page_fault_*|tracing_mark_write|cpu_idle)",
		    kind))
		return ROLE_DETAIL;
	if (matches("@(sched_process_*|task_newtask)", kind))
		return ROLE_LIFE;
	return matches("sched_*", kind) ? ROLE_SCHEDULER : ROLE_INTERRUPT;
}

static u64 kinds_matching(const struct recording *recording,
			  const char *pattern)
{
	u64 kinds = 0;

	for (size_t i = 0; i < recording->kinds.count; i++)
		if (matches(pattern, recording->kinds.at[i]))
			kinds |= BIT(i);
	return kinds;
}

static u64 unrelated_kinds(const struct recording *recording)
{
	u64 kinds = 0;

	for (size_t i = 0; i < recording->kinds.count; i++)
		if (degraded_role(recording->kinds.at[i]) == ROLE_UNRELATED)
			kinds |= BIT(i);
	return kinds;
}

/* Returns a set that has each kind with a chance of one in @odds. */
static u64 random_kinds(struct chaos *chaos, int odds)
{
	u64 kinds = 0;

	for (int i = 0; i < 64; i++)
		kinds |= (u64)!chaos_below(chaos, odds) << i;
	return kinds;
}

/* Half of the sets are such as people record, and half are arbitrary. */
static u64 kinds_to_remove(const struct recording *recording,
			   struct chaos *chaos)
{
	static const char *const usual[] = {
		"!(sched_switch)",
		"!(sched_switch|sched_wakeup)",
		"!(sched_switch|sched_waking)",
		"!(sched_switch|sched_wakeup*|irq_handler_*|softirq_*)",
		"!(sched_*)",
		"sched_*",
		"sched_switch",
		"sched_waking",
		"sched_wakeup",
		"sched_migrate_task",
		"@(sched_process_*|task_newtask)",
		"local_timer_*",
		"@(irq_handler|softirq|local_timer)_exit",
		"@(irq_handler|softirq|local_timer)_entry",
		"@(sys_*|hrtimer_*|cpu_idle)",
	};

	if (chaos_below(chaos, 2))
		return kinds_matching(
			recording,
			usual[chaos_below(chaos, ARRAY_SIZE(usual))]);
	return random_kinds(chaos, 2 + chaos_below(chaos, 10));
}

static void tell_kinds(struct degraded *trace, const char *verb, u64 kinds)
{
	text_printf(&trace->story, "  %s:", verb);
	for (size_t i = 0; i < trace->recording->kinds.count; i++)
		if (kinds & BIT(i))
			text_printf(&trace->story, " %s",
				    trace->recording->kinds.at[i]);
	text_add(&trace->story, "\n");
}

static void choose_kinds(struct degraded *trace, struct chaos *chaos)
{
	const struct recording *recording = trace->recording;
	u64 unrelated = unrelated_kinds(recording), mixed = 0, removed = 0;

	if (trace->degradations & MIX_IN_UNRELATED) {
		mixed = unrelated & ~random_kinds(chaos, 3);
		tell_kinds(trace, "mixed in", mixed);
	}
	if (trace->degradations & REMOVE_KINDS) {
		removed = kinds_to_remove(recording, chaos) & ~unrelated;
		tell_kinds(trace, "removed", removed);
	}
	trace->has_functions = mixed & kinds_matching(recording, FUNCTION_LINE);
	trace->removed_kinds = removed | (unrelated & ~mixed);
	for (size_t i = 0; i < recording->lines.count; i++)
		trace->kept[i] = !(trace->removed_kinds &
				   BIT(recording->lines.at[i].kind));
}

/* A task is chosen by one of its lines, so busy tasks are chosen most. */
static void choose_tasks(struct degraded *trace, struct chaos *chaos,
			 struct chosen *chosen)
{
	const struct recording *recording = trace->recording;
	u32 wanted = 1 + chaos_below(chaos, MOST_CHOSEN);

	text_add(&trace->story, "  tasks:");
	while (chosen->count < wanted) {
		const struct trace_line *line =
			&recording->lines
				 .at[chaos_below(chaos, recording->lines.count)];
		int padding = strspn(line->text, " ");

		if (!line->tid)
			continue;
		snprintf(chosen->names[chosen->count], sizeof(*chosen->names),
			 "%.*s", 16 - padding, line->text + padding);
		text_printf(&trace->story, " %s-%u",
			    chosen->names[chosen->count], line->tid);
		chosen->tids[chosen->count++] = line->tid;
	}
}

static bool is_chosen(const struct chosen *chosen, u32 tid)
{
	for (u32 i = 0; i < chosen->count; i++)
		if (chosen->tids[i] == tid)
			return true;
	return false;
}

/*
 * As in kernel/trace/trace_events.c, each CPU's filter changes at sched_switch,
 * so the lines that follow one under the leaving task pass if the next task is
 * chosen.  A switch and a wake-up pass for either task, and markers always do.
 */
static void filter_as_set_event_pid(struct degraded *trace,
				    const struct chosen *chosen)
{
	const struct recording *recording = trace->recording;
	u64 for_either = kinds_matching(recording, "sched_@(switch|wak*)");
	u64 markers = kinds_matching(recording, "tracing_mark_write");
	bool switched[MOST_CPUS] = {}, passing[MOST_CPUS] = {};

	text_add(&trace->story, ", by set_event_pid\n");
	for (size_t i = 0; i < recording->lines.count; i++) {
		const struct trace_line *line = &recording->lines.at[i];

		if (!switched[line->cpu])
			passing[line->cpu] = is_chosen(chosen, line->tid);
		trace->kept[i] &= passing[line->cpu] ||
				  markers & BIT(line->kind) ||
				  (for_either & BIT(line->kind) &&
				   is_chosen(chosen, line->target));
		if (line_is(recording, line, "sched_switch")) {
			switched[line->cpu] = true;
			passing[line->cpu] = is_chosen(chosen, line->target);
		}
	}
}

/* The header goes too, and so do the frames under a stack's first line. */
static void filter_as_grep(struct degraded *trace, const struct chosen *chosen)
{
	text_add(&trace->story, ", by grep for their names\n");
	trace->has_header = false;
	for (size_t i = 0; i < trace->recording->lines.count; i++) {
		bool found = false;

		for (u32 j = 0; j < chosen->count; j++)
			found |= !!strstr(trace->recording->lines.at[i].text,
					  chosen->names[j]);
		trace->kept[i] &= found;
	}
}

static void filter_by_fields(struct degraded *trace, struct chaos *chaos,
			     const struct chosen *chosen)
{
	static const struct field_filter {
		const char *kinds;
		bool by_current; /* common_pid, which is also prev_pid */
		bool by_target; /* pid or next_pid */
	} filters[] = {
		{ "sched_switch", true, true },
		{ "sched_switch", false, true },
		{ "sched_switch", true, false },
		{ "sched_wak*", false, true },
		{ "sched_@(switch|wak*|migrate_task)", false, true },
		{ "sched_*", true, true },
		{ "*", true, false },
	};
	const struct field_filter *filter =
		&filters[chaos_below(chaos, ARRAY_SIZE(filters))];
	u64 kinds = kinds_matching(trace->recording, filter->kinds);

	text_printf(&trace->story, ", by a filter on %s for%s%s\n",
		    filter->kinds, filter->by_current ? " common_pid" : "",
		    filter->by_target ? " pid/next_pid" : "");
	for (size_t i = 0; i < trace->recording->lines.count; i++) {
		const struct trace_line *line = &trace->recording->lines.at[i];

		if (kinds & BIT(line->kind))
			trace->kept[i] &= (filter->by_current &&
					   is_chosen(chosen, line->tid)) ||
					  (filter->by_target &&
					   is_chosen(chosen, line->target));
	}
}

static void filter_tasks(struct degraded *trace, struct chaos *chaos)
{
	struct chosen chosen = {};

	choose_tasks(trace, chaos, &chosen);
	switch (chaos_below(chaos, 3)) {
	case 0:
		filter_as_set_event_pid(trace, &chosen);
		break;
	case 1:
		filter_as_grep(trace, &chosen);
		break;
	default:
		filter_by_fields(trace, chaos, &chosen);
	}
}

/* The mask has at least one CPU, and lacks at least one. */
static void filter_cpus(struct degraded *trace, struct chaos *chaos)
{
	u64 mask = 1 + chaos_below(chaos, BIT(trace->recording->cpus) - 2);

	text_printf(&trace->story, "  tracing_cpumask: %" PRIx64 "\n", mask);
	for (size_t i = 0; i < trace->recording->lines.count; i++)
		trace->kept[i] &= mask >> trace->recording->lines.at[i].cpu & 1;
}

void degraded_init(struct degraded *trace, struct recording *recording,
		   unsigned int degradations, u64 seed)
{
	struct chaos chaos = { seed };

	*trace = (struct degraded){ recording, degradations,
				    .has_header = true };
	trace->kept = new_zeroed(bool, recording->lines.count);
	if (!degradations)
		text_add(&trace->story, "  complete\n");
	if (degradations & DROP_FLAGS)
		text_add(&trace->story, "  no flags\n");
	choose_kinds(trace, &chaos);
	if (degradations & FILTER_TASKS)
		filter_tasks(trace, &chaos);
	if (degradations & FILTER_CPUS)
		filter_cpus(trace, &chaos);
}

void degraded_free(struct degraded *trace)
{
	text_free(&trace->story);
	free(trace->kept);
}

static void write_header(const struct degraded *trace, FILE *file)
{
	size_t count = 0;

	for (size_t i = 0; i < trace->recording->lines.count; i++)
		count += trace->kept[i];
	fprintf(file,
		"# tracer: %s\n#\n# entries-in-buffer/entries-written: %zu/%zu   #P:%u\n#\n",
		trace->has_functions ? "function" : "nop", count, count,
		trace->recording->cpus);
}

void degraded_write(const struct degraded *trace, FILE *file)
{
	if (trace->has_header)
		write_header(trace, file);
	for (size_t i = 0; i < trace->recording->lines.count; i++) {
		const struct trace_line *line = &trace->recording->lines.at[i];
		const char *rest = line->text + line->flags_at;

		if (!trace->kept[i])
			continue;
		if (trace->degradations & DROP_FLAGS)
			rest += FLAGS_WIDTH;
		fwrite(line->text, 1, line->flags_at, file);
		fwrite(rest, 1,
		       trace->has_header ? strlen(rest) :
					   strcspn(rest, "\n") + 1,
		       file);
	}
}
