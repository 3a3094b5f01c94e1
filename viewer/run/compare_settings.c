// SPDX-License-Identifier: MIT
#include "viewer/run/compare_settings.h"

#include <ctype.h>

#include "lib/log/machine_facts.h"
#include "viewer/text/text.h"

/* This bounds the work on a log whose facts are damaged. */
#define HIGHEST_IRQ UINT16_MAX

static void add_unrecorded(struct setting_changes *changes, enum run_side side,
			   const char *key)
{
	array_for_each(known, &changes->unrecorded[side])
		if (!strcmp(*known, key))
			return;
	*array_push(&changes->unrecorded[side]) = key;
}

static struct setting_change *find_change(const struct setting_changes *changes,
					  const char *key, const char *old,
					  const char *new)
{
	array_for_each(change, &changes->all)
		if (!strcmp(change->key, key) &&
		    !strcmp(change->values[OLD_RUN], old) &&
		    !strcmp(change->values[NEW_RUN], new))
			return change;
	return NULL;
}

struct setting_change *setting_changes_add(struct setting_changes *changes,
					   const char *key, char *old,
					   char *new)
{
	struct setting_change *change = NULL;

	if (!old != !new)
		add_unrecorded(changes, old ? NEW_RUN : OLD_RUN, key);
	if (old && new &&strcmp(old, new) != 0) {
		change = find_change(changes, key, old, new);
		if (!change) {
			change = array_push(&changes->all);
			*change = (struct setting_change){ key, { old, new } };
			return change;
		}
	}
	free(old);
	free(new);
	return change;
}

void setting_changes_free(struct setting_changes *changes)
{
	array_for_each(change, &changes->all) {
		free(change->values[OLD_RUN]);
		free(change->values[NEW_RUN]);
		array_for_each(irq, &change->irqs)
			free(*irq);
		free(change->irqs.at);
	}
	free(changes->all.at);
	free(changes->unrecorded[OLD_RUN].at);
	free(changes->unrecorded[NEW_RUN].at);
	*changes = (struct setting_changes){};
}

static bool has_word(const char *words, const char *word, size_t size)
{
	for (size_t length; *words; words += length + !!words[length]) {
		length = strcspn(words, " ");
		if (length == size && !strncmp(words, word, size))
			return true;
	}
	return false;
}

/* Returns those of @words that @others lacks.  "..." stands for any secret word. */
static char *words_only_in(const char *words, const char *others)
{
	struct text only = {};
	char *string;

	for (size_t size; *words; words += size + !!words[size]) {
		size = strcspn(words, " ");
		if (!size || has_word(others, words, size) ||
		    has_word("...", words, size))
			continue;
		text_add(&only, only.count ? " " : "");
		text_bytes(&only, words, size);
	}
	string = must(strdup(text_string(&only)));
	text_free(&only);
	return string;
}

static struct setting_change *
compare_setting(struct setting_changes *changes,
		const struct setting_reader *reader,
		const struct machine_view views[RUN_SIDES], int cpu)
{
	char *old = reader->read(views[OLD_RUN].facts, reader->key, cpu);
	char *new = reader->read(views[NEW_RUN].facts, reader->key, cpu);
	struct setting_change *change;

	if (reader->form != OF_WORDS || !old || !new)
		return setting_changes_add(changes, reader->key, old, new);
	change = setting_changes_add(changes, reader->key,
				     words_only_in(old, new),
				     words_only_in(new, old));
	if (change)
		change->is_by_word = true;
	free(old);
	free(new);
	return change;
}

/* A CPU that one machine lacks shows in "online", and has no setting to compare. */
static cpu_set_t common_cpus(const struct machine_view views[RUN_SIDES])
{
	cpu_set_t cpus[RUN_SIDES];
	struct error err;

	for (size_t side = 0; side < RUN_SIDES; side++) {
		const char *list = fact_find(views[side].facts, "online") ?:
					   fact_find(views[side].facts, "cpus");

		if (!list || !*list ||
		    cpulist_parse(list, &cpus[side], &err) < 0)
			cpulist_parse("0", &cpus[side], &err);
	}
	CPU_AND(cpus, &cpus[OLD_RUN], &cpus[NEW_RUN]);
	return *cpus;
}

static void compare_all(struct setting_changes *changes,
			const struct setting_reader *reader,
			const struct machine_view views[RUN_SIDES])
{
	cpu_set_t cpus = common_cpus(views);

	for (; reader->key; reader++) {
		if (reader->form != OF_CPU) {
			compare_setting(changes, reader, views, 0);
			continue;
		}
		for_each_cpu(cpu, &cpus) {
			struct setting_change *change =
				compare_setting(changes, reader, views, cpu);

			if (change)
				CPU_SET(cpu, &change->cpus);
		}
	}
}

static u32 highest_irq(const struct log_fact *facts)
{
	u64 highest = 0;

	for_each_fact(fact, facts) {
		if (strcmp(fact->key, FACT_IRQ_AFFINITY) != 0)
			continue;
		for (const char *at = fact->value; *at && *at != ' '; at++)
			if (isdigit((u8)*at))
				highest = MAX(highest, strtoull(at, NULL, 10));
	}
	return MIN(highest, HIGHEST_IRQ);
}

static const char *name_of_irq(const struct machine_view *view, u32 irq)
{
	array_for_each(named, &view->irq_names)
		if (named->irq == irq)
			return named->name;
	return NULL;
}

/* NULL unless exactly one interrupt has @name, which may be NULL. */
static const struct irq_name *find_irq(const struct machine_view *view,
				       const char *name)
{
	const struct irq_name *found = NULL;

	array_for_each(named, &view->irq_names) {
		if (!name || strcmp(named->name, name) != 0)
			continue;
		if (found && found->irq != named->irq)
			return NULL;
		found = named;
	}
	return found;
}

/* Whether @name tells which interrupt of one run is which of the other. */
static bool is_named_in_both(const struct machine_view views[RUN_SIDES],
			     const char *name)
{
	return find_irq(&views[OLD_RUN], name) &&
	       find_irq(&views[NEW_RUN], name);
}

/* Interrupts may be renumbered, but a log names only those that came. */
static void compare_irq(struct setting_changes *changes,
			const struct machine_view views[RUN_SIDES], u32 irq)
{
	const char *name = name_of_irq(&views[OLD_RUN], irq);
	const char *new_name = name_of_irq(&views[NEW_RUN], irq);
	struct setting_change *change;
	u32 new_irq = irq;
	char *old, *new;

	if (is_named_in_both(views, name))
		new_irq = find_irq(&views[NEW_RUN], name)->irq;
	else if (is_named_in_both(views, new_name) ||
		 (name && new_name && strcmp(name, new_name) != 0))
		return;
	old = setting_of_irq(views[OLD_RUN].facts, irq);
	new = setting_of_irq(views[NEW_RUN].facts, new_irq);
	if (!old || !new) {
		free(old ?: new);
		return;
	}
	name = name ?: new_name;
	change = setting_changes_add(changes, FACT_IRQ_AFFINITY, old, new);
	if (change)
		*array_push(&change->irqs) = name ? must(strdup(name)) :
						    new_string("%u", irq);
}

void compare_machines(struct setting_changes *changes,
		      const struct machine_view views[RUN_SIDES])
{
	bool old_has = fact_find(views[OLD_RUN].facts, FACT_IRQ_AFFINITY);
	bool new_has = fact_find(views[NEW_RUN].facts, FACT_IRQ_AFFINITY);
	u32 highest = highest_irq(views[OLD_RUN].facts);

	compare_all(changes, machine_readers, views);
	if (old_has != new_has)
		add_unrecorded(changes, old_has ? NEW_RUN : OLD_RUN,
			       FACT_IRQ_AFFINITY);
	for (u32 irq = 0; irq <= highest; irq++)
		compare_irq(changes, views, irq);
}

void compare_recordings(struct setting_changes *changes,
			const struct machine_view views[RUN_SIDES])
{
	compare_all(changes, recording_readers, views);
}
