// SPDX-License-Identifier: MIT
#include "tests/unit/state_history/compare.h"

struct cycle_scan *scan_whole(struct model *model)
{
	struct cycle_scan *scan = cycle_scan_new(
		model,
		&(struct cycle_options){ .to_ns = END_OF_TIME, .worst = 1 });

	cr_assert(cycle_scan_work(scan, UINT64_MAX));
	return scan;
}

/* These return the name of a member that differs, or NULL. */
#define DIFFERS(member) (a->member != b->member ? #member : NULL)

static const char *compare_sleeps(const struct sleep *a, const struct sleep *b)
{
	/* clang-format off */
	return DIFFERS(from_ns) ?: DIFFERS(woken_ns) ?: DIFFERS(due_ns) ?:
	       DIFFERS(call.number) ?: DIFFERS(call.object) ?:
	       DIFFERS(disk.done_ns) ?: DIFFERS(by) ?: DIFFERS(task) ?:
	       DIFFERS(boosted) ?: DIFFERS(label) ?: DIFFERS(cpu) ?:
	       DIFFERS(state) ?: DIFFERS(signal) ?: DIFFERS(allowed_cpus) ?:
	       DIFFERS(freezer) ?: DIFFERS(freeze);
	/* clang-format on */
}

static const char *compare_findings(const struct finding *a,
				    const struct finding *b)
{
	/* clang-format off */
	return DIFFERS(is.reason) ?: DIFFERS(began_ns) ?: DIFFERS(other_ns) ?:
	       DIFFERS(address) ?: DIFFERS(code) ?: DIFFERS(repeats) ?:
	       DIFFERS(cpu) ?: DIFFERS(prio) ?: DIFFERS(policy) ?:
	       DIFFERS(other_prio) ?: DIFFERS(other_policy) ?:
	       DIFFERS(idle_state) ?: DIFFERS(smis) ?: DIFFERS(steal_ns) ?:
	       DIFFERS(inferred) ?: compare_sleeps(&a->sleep, &b->sleep);
	/* clang-format on */
}

static const char *compare_parts(const struct part *a, const struct part *b)
{
	for (size_t i = 0; i < MIN(a->places.count, b->places.count); i++)
		if (DIFFERS(places.at[i].code) || DIFFERS(places.at[i].count))
			return "places";
	for (size_t i = 0; i < MIN(a->children.count, b->children.count); i++)
		if (DIFFERS(children.at[i]))
			return "children";
	/* clang-format off */
	return compare_findings(&a->finding, &b->finding) ?: DIFFERS(key) ?:
	       DIFFERS(ns) ?: DIFFERS(inferred_ns) ?: DIFFERS(count) ?:
	       DIFFERS(longest.from_ns) ?: DIFFERS(longest.to_ns) ?:
	       DIFFERS(low) ?: DIFFERS(high) ?: DIFFERS(culprit) ?:
	       DIFFERS(idle_cpu) ?: DIFFERS(places.count) ?:
	       DIFFERS(children.count) ?: DIFFERS(run.faults) ?:
	       DIFFERS(run.fork.from_ns) ?: DIFFERS(run.clocked_ns) ?:
	       DIFFERS(run.khz_ns) ?: DIFFERS(calls.entries.count) ?:
	       DIFFERS(spans.entries.count);
	/* clang-format on */
}

const char *compare_trees(const struct parts *a, const struct parts *b)
{
	const char *difference = DIFFERS(all.count) ?: DIFFERS(links.count);

	for (size_t i = 0; !difference && i < a->all.count; i++)
		difference = compare_parts(&a->all.at[i], &b->all.at[i]);
	for (size_t i = 0; !difference && i < a->links.count; i++)
		difference = DIFFERS(links.at[i].task)		       ?:
				     DIFFERS(links.at[i].time.from_ns) ?:
				     DIFFERS(links.at[i].time.to_ns);
	return difference;
}

void check_against_new(struct state_history *history, struct question question,
		       u64 seed)
{
	struct parts parts = {}, expected = {};
	struct state_history fresh;
	const char *difference;

	state_history_init(&fresh, history->loader.scan);
	parts_attribute(&fresh, question.task, question.time, &expected);
	parts_attribute(history, question.task, question.time, &parts);
	difference = compare_trees(&expected, &parts);
	if (difference)
		cr_assert_fail("seed %" PRIu64 ", task %u from " AT " to " AT
			       ": %s differs",
			       seed, question.task, question.time.from_ns,
			       question.time.to_ns, difference);
	parts_free(&parts);
	parts_free(&expected);
	state_history_free(&fresh);
}
