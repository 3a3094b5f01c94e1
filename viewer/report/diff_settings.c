// SPDX-License-Identifier: MIT
/* Prints the settings that differ. */
#include "lib/log/machine_facts.h"
#include "lib/log/scheduler_facts.h"
#include "viewer/report/diff.h"
#include "viewer/text/wrap.h"

/* A large machine has hundreds of interrupts, which would bury the report. */
#define IRQS_NAMED 4
#define LINES_OF_A_KEY 4

const char *diff_setting_name(const char *key)
{
	static const char *const names[][2] = {
		{ "arch", "architecture" },
		{ "online", "online CPUs" },
		{ "idle_states", "idle states" },
		{ FACT_CMDLINE, "command line" },
		{ FACT_ISOLATED_CPUS, "isolated CPUs" },
		{ FACT_WORKQUEUE_CPUS, "unbound work" },
		{ FACT_RT_THROTTLING, "real-time throttling" },
		{ FACT_FAIR_SERVER, "fair server" },
		{ FACT_LATENCY_LIMIT, "idle latency limit" },
		{ FACT_CONSOLE_LEVEL, "console log level" },
		{ FACT_CGROUP_VERSION, "cgroup version" },
		{ FACT_IRQ_AFFINITY, "interrupt affinity" },
		{ FACT_CPU_QUOTA, "CPU quota" },
		{ "cpus", "recorded CPUs" },
		{ "trigger", "snapshot" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(key, names[i][0]))
			return names[i][1];
	return key;
}

static void text_words(struct text *words, const char *lead, const char *value)
{
	if (!*value)
		return;
	text_printf(words, "%s%s ", words->count ? "; " : "", lead);
	text_untrusted(words, value, SIZE_MAX);
}

static void text_scope(struct text *words, const struct setting_change *change)
{
	char *cpus = cpulist_format(&change->cpus);

	if (*cpus)
		text_printf(words, ", on CPU%s %s",
			    CPU_COUNT(&change->cpus) > 1 ? "s" : "", cpus);
	free(cpus);
	for (size_t i = 0; i < MIN(change->irqs.count, IRQS_NAMED); i++) {
		text_add(words, i ? ", " : ", for IRQ ");
		text_untrusted(words, change->irqs.at[i], SIZE_MAX);
	}
	if (change->irqs.count > IRQS_NAMED)
		text_printf(words, " and %zu more",
			    change->irqs.count - IRQS_NAMED);
}

static void print_change(struct text *out, const struct setting_change *change,
			 int width)
{
	struct text words = {};

	if (change->is_by_word) {
		text_words(&words, "without", change->values[OLD_RUN]);
		text_words(&words, "with", change->values[NEW_RUN]);
	} else {
		text_untrusted(&words, change->values[OLD_RUN], SIZE_MAX);
		text_add(&words, " -> ");
		text_untrusted(&words, change->values[NEW_RUN], SIZE_MAX);
	}
	text_scope(&words, change);
	text_printf(out, "  %s: ", diff_setting_name(change->key));
	wrap_line(out, text_string(&words), width);
	text_free(&words);
}

void diff_print_settings(struct text *out,
			 const struct setting_changes *changes, int width)
{
	const struct setting_change *all = changes->all.at;

	for (size_t first = 0, end = 0; first < changes->all.count;
	     first = end) {
		for (; end < changes->all.count &&
		       !strcmp(all[end].key, all[first].key);
		     end++)
			if (end - first < LINES_OF_A_KEY)
				print_change(out, &all[end], width);
		if (end - first > LINES_OF_A_KEY)
			text_printf(out, "  %s: %zu more, which --json lists\n",
				    diff_setting_name(all[first].key),
				    end - first - LINES_OF_A_KEY);
	}
}
