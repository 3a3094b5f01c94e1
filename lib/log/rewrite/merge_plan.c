// SPDX-License-Identifier: MIT
/* Decides whether logs may be merged, and what the result says of itself. */
#include <errno.h>

#include "lib/base/sorted.h"
#include "lib/log/clocks.h"
#include "lib/log/machine_facts.h"
#include "lib/log/rewrite/copy.h"
#include "lib/log/rewrite/first_context.h"
#include "lib/log/rewrite/merge.h"
#include "lib/log/scheduler_facts.h"

/* REALTIME less BOOTTIME is the moment of the boot, until the clock is set. */
#define BOOT_TOLERANCE_NS (100 * NSEC_PER_MSEC)

#define refuse(err, a, b, format, ...)                                    \
	error_set(err, -EINVAL, "cannot merge logs %zu and %zu: " format, \
		  MIN((a)->number, (b)->number),                          \
		  MAX((a)->number, (b)->number), ##__VA_ARGS__)

int merge_refuse_duplicates(const struct merge_part *a,
			    const struct merge_part *b, const char *whose,
			    u32 id, struct error *err)
{
	return refuse(
		err, a, b,
		"both record %s %u at the same time, so they have the same events",
		whose, id);
}

static bool differ_in(const struct merge_part *a, const struct merge_part *b,
		      const char *key)
{
	const char *of_a = log_fact(a->log, key), *of_b = log_fact(b->log, key);

	return of_a && of_b && strcmp(of_a, of_b) != 0;
}

static bool agree_in(const struct merge_part *a, const struct merge_part *b,
		     const char *key)
{
	return log_fact(a->log, key) && log_fact(b->log, key) &&
	       !differ_in(a, b, key);
}

static int check_machine(const struct merge_part *a, const struct merge_part *b,
			 struct error *err)
{
	static const struct {
		const char *key, *what;
	} marks[] = { { "host", "machines" },
		      { "arch", "machines" },
		      { "kernel", "kernels" },
		      { "boot", "boots" } };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (differ_in(a, b, marks[i].key))
			return refuse(
				err, a, b,
				"they are of different %s, %.100s and %.100s",
				marks[i].what, log_fact(a->log, marks[i].key),
				log_fact(b->log, marks[i].key));
	if (!log_fact(a->log, FACT_REDACTED) !=
	    !log_fact(b->log, FACT_REDACTED))
		return refuse(err, a, b, "only one is redacted");
	return 0;
}

static bool tells_its_boot(const struct log *log)
{
	return log_status(log).start_realtime_ns &&
	       (log_fact(log, "host") || !log_fact(log, "imported"));
}

/* @a starts no later than @b. */
static int check_boot(const struct merge_part *a, const struct merge_part *b,
		      struct error *err)
{
	struct rec_sync of_a =
		log_sync_at(a->log, MIN(b->from_ns, a->to_ns) - a->from_ns);
	struct rec_sync of_b = log_sync_at(b->log, 0);
	u64 apart = (of_a.realtime - of_a.boottime) -
		    (of_b.realtime - of_b.boottime);

	if (agree_in(a, b, "boot") || agree_in(a, b, FACT_CUT_FROM))
		return 0;
	if (!tells_its_boot(a->log) || !tells_its_boot(b->log))
		return refuse(
			err, a, b,
			"log %zu does not say which machine and boot it is of",
			tells_its_boot(a->log) ? b->number : a->number);
	if (MIN(apart, -apart) > BOOT_TOLERANCE_NS)
		return refuse(
			err, a, b,
			"they are of different boots, or the time of day was set between them");
	return 0;
}

static bool has_switches(const struct merge_part *part)
{
	return fact_has_word(log_fact(part->log, "classes"),
			     class_name(CLASS_TASK));
}

static int check_cpus(const struct merge_part *a, const struct merge_part *b,
		      struct error *err)
{
	cpu_set_t both;

	if (!CPU_COUNT(&a->cpus) || !CPU_COUNT(&b->cpus))
		return 0;
	CPU_AND(&both, &a->cpus, &b->cpus);
	for_each_cpu(cpu, &both)
		if (b->from_ns < a->to_ns)
			return merge_refuse_duplicates(a, b, "CPU", cpu, err);
	/* A reader would take the lack of switches for tasks that never stop. */
	if (has_switches(a) != has_switches(b))
		return refuse(err, a, b, "only one has the task class");
	return 0;
}

static int check_pairs(const struct merge *merge, struct error *err)
{
	int ret = 0;

	array_for_each(b, &merge->parts) {
		for (const struct merge_part *a = merge->parts.at;
		     !ret && a < b; a++)
			ret = check_machine(a, b, err);
		if (!ret && b > merge->parts.at)
			ret = check_boot(b - 1, b, err);
		if (!ret && b->to_ns > TIME_LIMIT_NS)
			ret = refuse(err, merge->parts.at, b,
				     "they span over ten years");
		for (const struct merge_part *a = merge->parts.at;
		     !ret && a < b; a++)
			ret = check_cpus(a, b, err);
	}
	return ret;
}

static int join_dictionaries(struct merge *merge, struct error *err)
{
	merge->dictionary = *dictionary_builtin();
	array_for_each(part, &merge->parts) {
		const struct record_def *defs =
			log_dictionary(part->log)->records;

		for (int id = 0; id < RECORD_IDS; id++)
			if (defs[id].name &&
			    dictionary_learn(&merge->dictionary, id,
					     &defs[id]) < 0)
				return error_set(
					err, -EPROTO,
					"cannot merge log %zu: another lays out its record %s differently",
					part->number, defs[id].name);
	}
	return 0;
}

static char *join_cpus(const char *old, const char *new)
{
	struct error ignored;
	cpu_set_t a, b;

	if (cpulist_parse(old, &a, &ignored) < 0)
		CPU_ZERO(&a);
	if (cpulist_parse(new, &b, &ignored) == 0)
		CPU_OR(&a, &a, &b);
	return cpulist_format(&a);
}

static char *join_words(const char *old, const char *new)
{
	char *joined = must(strdup(old)), *words = must(strdup(new));

	for (char *rest = words, *word; (word = strsep(&rest, ", "));) {
		char *shorter = joined;

		if (!*word || fact_has_word(joined, word))
			continue;
		joined = new_string("%s%s%s", shorter, *shorter ? "," : "",
				    word);
		free(shorter);
	}
	free(words);
	return joined;
}

static char *join_sentences(const char *old, const char *new)
{
	const size_t enough = 4096;

	if (strstr(old, new) || strlen(old) > enough)
		return must(strdup(old));
	return new_string("%s; %s", old, new);
}

/* Such a setting has a value for each group of CPUs, interrupt or cgroup. */
static bool is_repeated(const char *key)
{
	return !strcmp(key, FACT_IDLE_STATE) || !strcmp(key, FACT_FREQUENCY) ||
	       !strcmp(key, FACT_IRQ_AFFINITY) ||
	       !strcmp(key, FACT_CPU_QUOTA) || !strcmp(key, FACT_LATENCY_LIMIT);
}

static bool is_setting(const char *key)
{
	return fact_is_of_scheduler(key) || is_repeated(key) ||
	       !strcmp(key, FACT_WORKQUEUE_CPUS) ||
	       !strcmp(key, FACT_CONSOLES) || !strcmp(key, FACT_CONSOLE_LEVEL);
}

/* For a fact that is not listed here, the earliest log's value is kept. */
static void join_fact(struct facts *facts, const struct log_fact *fact)
{
	static const struct {
		const char *key;
		char *(*join)(const char *old, const char *new);
	} joiners[] = {
		{ "cpus", join_cpus },	       { "online", join_cpus },
		{ "classes", join_words },     { "source", join_words },
		{ "imported", join_words },    { "command", join_sentences },
		{ "missing", join_sentences },
	};
	const char *old = fact_find(facts_list(facts), fact->key);

	if (!old ||
	    (is_repeated(fact->key) && !facts_contain(facts_list(facts), fact)))
		facts_add(facts, fact->key, fact->value);
	for (size_t i = 0; old && i < ARRAY_SIZE(joiners); i++) {
		char *joined;

		if (strcmp(fact->key, joiners[i].key) != 0)
			continue;
		joined = joiners[i].join(old, fact->value);
		facts_set(facts, fact->key, joined);
		free(joined);
	}
}

/*
 * The lack of a WOKEN or an OVERDUE says something only if every log would have
 * had one, and a setting that changed between the logs is no longer a fact.
 */
static bool holds_for_merge(const struct merge *merge,
			    const struct log_fact *fact)
{
	const char *key = fact->key;

	if (strcmp(key, FACT_WOKEN) != 0 && strcmp(key, FACT_STACKS) != 0 &&
	    strcmp(key, FACT_PAST_TIMERS) != 0 && !is_setting(key))
		return strcmp(key, FACT_CUT_FROM) != 0;
	array_for_each(part, &merge->parts)
		if (CPU_COUNT(&part->cpus) &&
		    !facts_contain(log_facts(part->log), fact))
			return false;
	return true;
}

static u64 start_of(const struct merge_part *part)
{
	return log_status(part->log).start_monotonic_ns;
}

static int compare_parts(const void *left, const void *right)
{
	const struct merge_part *a = left, *b = right;

	return COMPARE(start_of(a), start_of(b)) ?:
						   COMPARE(a->number, b->number);
}

bool logs_are_of_one_boot(const struct log *a, const struct log *b)
{
	struct merge_part parts[] = { { a }, { b } };
	struct error ignored;

	qsort(parts, ARRAY_SIZE(parts), sizeof(*parts), compare_parts);
	parts[0].to_ns = log_status(parts[0].log).end_ns;
	parts[1].from_ns = (s64)MIN(start_of(&parts[1]) - start_of(&parts[0]),
				    TIME_LIMIT_NS + 1);
	return parts[1].from_ns <= TIME_LIMIT_NS &&
	       !check_machine(&parts[0], &parts[1], &ignored) &&
	       !check_boot(&parts[0], &parts[1], &ignored);
}

int merge_plan(struct merge *merge, struct log *const *logs, size_t count,
	       struct error *err)
{
	for (size_t i = 0; i < count; i++)
		*array_push(&merge->parts) =
			(struct merge_part){ .log = logs[i],
					     .number = i + 1,
					     .cpus = log_live_cpus(logs[i]) };
	array_sort(&merge->parts, compare_parts);
	array_for_each(part, &merge->parts) {
		part->from_ns = MIN(start_of(part) - start_of(merge->parts.at),
				    TIME_LIMIT_NS + 1);
		part->to_ns = part->from_ns + log_status(part->log).end_ns;
		merge->end_ns = MAX(merge->end_ns, part->to_ns);
		for_each_fact(fact, log_facts(part->log))
			if (holds_for_merge(merge, fact))
				join_fact(&merge->facts, fact);
	}
	return check_pairs(merge, err) ?: join_dictionaries(merge, err);
}
