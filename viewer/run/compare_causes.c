// SPDX-License-Identifier: MIT
/* Finds which of a thread's causes are in both runs, and which went or came. */
#include "lib/base/prefix.h"
#include "lib/base/sorted.h"
#include "viewer/run/compare.h"

enum key_field {
	KEY_CAUSE,
	KEY_REASON,
	KEY_WHO,
	KEY_SOURCE,
	KEY_CODE,
	KEY_FIELDS
};

/* A group's key, without what differs from one boot or one build to the next. */
struct cause_key {
	char *buffer;
	const char *fields[KEY_FIELDS];
};

struct keyed_cause {
	struct cause_key key;
	struct compared_cause cause;
};

struct keyed_causes {
	ARRAY(struct keyed_cause) all;
};

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

/* Any worker may take a piece of work, and a thread such as ksoftirqd/1 goes with the CPU. */
static void generalize_task(char *name)
{
	char *slash = strrchr(name, '/');

	if (has_prefix(name, "kworker/"))
		name[strlen("kworker")] = '\0';
	else if (has_prefix(name, "tid ") && is_number(name + strlen("tid ")))
		name[strlen("tid")] = '\0';
	else if (slash && is_number(slash + 1))
		*slash = '\0';
}

/* "irq 28 eth0" is known by its name. */
static const char *generalize_source(const char *source)
{
	const char *name = has_prefix(source, "irq ") ?
				   strchr(source + strlen("irq "), ' ') :
				   NULL;

	return name ?: source;
}

/* A compiler names its copies of a function as in "poll.isra.0". */
static void generalize_code(char *code)
{
	for (char *dot; (dot = strchr(code, '.'));) {
		const char *rest = strchrnul(dot, ' ');

		memmove(dot, rest, strlen(rest) + 1);
	}
}

static struct cause_key key_of(const struct tail_group *group)
{
	struct cause_key key = { must(strdup(group->key)) };
	char *rest = key.buffer;

	for (enum key_field at = 0; at < KEY_FIELDS; at++) {
		char *field = strsep(&rest, "\t");

		if (field && at == KEY_WHO)
			generalize_task(field);
		if (field && at == KEY_CODE)
			generalize_code(field);
		key.fields[at] = field ?: "";
	}
	key.fields[KEY_SOURCE] = generalize_source(key.fields[KEY_SOURCE]);
	return key;
}

static bool field_matches(const struct cause_key *a, const struct cause_key *b,
			  enum key_field field)
{
	return !strcmp(a->fields[field], b->fields[field]);
}

static bool has_same_culprit(const struct cause_key *a,
			     const struct cause_key *b)
{
	return field_matches(a, b, KEY_CAUSE) &&
	       field_matches(a, b, KEY_REASON) &&
	       compare_names_match(a->fields[KEY_WHO], b->fields[KEY_WHO]) &&
	       field_matches(a, b, KEY_SOURCE);
}

static void add_to_side(struct cause_side *side, struct cause_side more)
{
	if (!side->worst || more.worst->worst_ns > side->worst->worst_ns)
		side->worst = more.worst;
	side->cycles += more.cycles;
	side->incidents += more.incidents;
}

static void add_group(struct keyed_causes *causes, enum run_side side,
		      const struct tail_group *group)
{
	struct cause_side sums = { group, group->cycles, group->incidents };
	struct keyed_cause added = { key_of(group) };

	array_for_each(known, &causes->all) {
		if (!has_same_culprit(&known->key, &added.key) ||
		    !field_matches(&known->key, &added.key, KEY_CODE))
			continue;
		add_to_side(&known->cause.sides[side], sums);
		free(added.key.buffer);
		return;
	}
	added.cause.sides[side] = sums;
	*array_push(&causes->all) = added;
}

/* Whether the stack of @group's worst cycle has a frame of the function that @code names. */
static bool is_called_by(const struct tail_group *group, const char *code)
{
	size_t size = strcspn(code, " ");

	for (const char *at = strstr(group->where, "\"stack\":[") ?: "";
	     (at = strchr(at, '"')); at++)
		if (!strncmp(at + 1, code, size) &&
		    (at[size + 1] == '+' || at[size + 1] == '.'))
			return true;
	return false;
}

/* One log may lack the code, or one kernel may have inlined the function in its caller. */
static bool may_be_same_code(const struct keyed_cause *lone, enum run_side side,
			     const struct keyed_cause *other,
			     bool is_same_kernel)
{
	const char *code = lone->key.fields[KEY_CODE];
	const char *other_code = other->key.fields[KEY_CODE];

	if (!*code || !*other_code)
		return true;
	return !is_same_kernel &&
	       (is_called_by(lone->cause.sides[side].worst, other_code) ||
		is_called_by(other->cause.sides[other_side(side)].worst, code));
}

static bool is_only_in(const struct compared_cause *cause, enum run_side side)
{
	return cause->sides[side].worst &&
	       !cause->sides[other_side(side)].worst;
}

/* Moves a cause that only one run has to a like one that the other run has. */
static void join_lone(struct keyed_causes *causes, struct keyed_cause *lone,
		      enum run_side side, bool is_same_kernel)
{
	array_for_each(other, &causes->all) {
		if (!other->cause.sides[other_side(side)].worst ||
		    !has_same_culprit(&lone->key, &other->key) ||
		    !may_be_same_code(lone, side, other, is_same_kernel))
			continue;
		add_to_side(&other->cause.sides[side], lone->cause.sides[side]);
		lone->cause = (struct compared_cause){};
		return;
	}
}

/* Whether the other run would have had the cause in its tail, if it were still there. */
static bool absence_is_certain(const struct run_comparison *comparison,
			       const struct thread_pair *pair,
			       enum run_side side,
			       const struct cause_side *cause)
{
	const struct compared_thread *other = pair->sides[other_side(side)];
	enum cycle_measure measure = cause->worst->worst.measure;
	enum run_change towards = side == OLD_RUN ? GOT_BETTER : GOT_WORSE;
	s64 worst_ns = cause->worst->worst_ns;

	if (pair->doubt == PAIR_UNLIKE || cause->worst->is_mixed ||
	    pair_side_is_doubted(comparison, pair, other_side(side)) ||
	    worst_ns <= other->longest_punctual_ns[measure] +
				other->sample.noise_ns[measure])
		return false;
	return compare_absence_is_telling(cause->incidents,
					  &pair->sides[side]->sample,
					  &other->sample) ||
	       (figure_change_proven(pair->seen.figures[measure][FIGURE_MAX]) ==
			towards &&
		worst_ns > other->sample.figures_ns[measure][FIGURE_MAX]);
}

static enum cause_fate fate_of(const struct run_comparison *comparison,
			       const struct thread_pair *pair,
			       const struct compared_cause *cause)
{
	enum run_side side = is_only_in(cause, OLD_RUN) ? OLD_RUN : NEW_RUN;

	if (!is_only_in(cause, side))
		return CAUSE_STAYED;
	if (absence_is_certain(comparison, pair, side, &cause->sides[side]))
		return side == OLD_RUN ? CAUSE_WENT : CAUSE_CAME;
	return side == OLD_RUN ? CAUSE_ONLY_OLD : CAUSE_ONLY_NEW;
}

static int by_fate(const void *left, const void *right)
{
	const struct compared_cause *a = left, *b = right;
	const struct tail_group *a_worst = compared_cause_worst(a);
	const struct tail_group *b_worst = compared_cause_worst(b);

	return COMPARE(a->fate, b->fate)			     ?:
		       COMPARE(b_worst->worst_ns, a_worst->worst_ns) ?:
		       strcmp(a_worst->key, b_worst->key);
}

static bool has_same_kernel(const struct run_comparison *comparison)
{
	const char *old =
		fact_find(comparison->runs[OLD_RUN].machine.facts, "kernel");
	const char *new =
		fact_find(comparison->runs[NEW_RUN].machine.facts, "kernel");

	return old && new && !strcmp(old, new);
}

void compare_causes(const struct run_comparison *comparison,
		    struct thread_pair *pair)
{
	struct keyed_causes causes = {};

	for (enum run_side side = 0; side < RUN_SIDES; side++)
		array_for_each(group, &pair_thread(pair, side)->tail.groups)
			add_group(&causes, side, *group);
	array_for_each(lone, &causes.all)
		for (enum run_side side = 0; side < RUN_SIDES; side++)
			if (is_only_in(&lone->cause, side))
				join_lone(&causes, lone, side,
					  has_same_kernel(comparison));
	array_for_each(keyed, &causes.all) {
		if (compared_cause_worst(&keyed->cause)) {
			keyed->cause.fate =
				fate_of(comparison, pair, &keyed->cause);
			*array_push(&pair->causes) = keyed->cause;
		}
		free(keyed->key.buffer);
	}
	free(causes.all.at);
	array_sort(&pair->causes, by_fate);
}
