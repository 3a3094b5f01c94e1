// SPDX-License-Identifier: MIT
/* Keeps a group for each kind of late cycle. */
#include "viewer/run/tail_groups.h"

#include "lib/base/sorted.h"
#include "viewer/run/tail_subject.h"
#include "viewer/text/why/where_text.h"

/* Beyond these, a new kind of cycle joins a group that has its reason alone. */
#define MOST_GROUPS 200

static void forget_worst(struct tail_group *group)
{
	free(group->culprit);
	free(group->function);
	free(group->where);
	group->culprit = group->function = NULL;
	group->culprit_tid = NO_TID;
}

static void take_worst(struct tail_group *group, struct tail_subject *subject,
		       const struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
	const struct model *model = explanation->model;
	struct text where = {};

	forget_worst(group);
	if (explanation->culprit != NO_TASK) {
		const char *name = model_task_name(model, explanation->culprit,
						   explanation->time.to_ns);

		group->culprit = name ? must(strdup(name)) : NULL;
		group->culprit_tid =
			model_task(model, explanation->culprit)->tid;
	}
	if (subject->function.count)
		group->function = must(strdup(text_string(&subject->function)));
	json_where(&where, answer);
	group->where = (char *)text_string(&where);
}

/* Leaves both empty unless they agree.  @kept is NULL for a group's first cycle. */
static void keep_if_same(char **kept, struct text *text)
{
	if (!*kept)
		*kept = must(strdup(text_string(text)));
	if (!strcmp(*kept, text_string(text)))
		return;
	**kept = '\0';
	text_clear(text);
}

/* The words claim of the group only what is true of all its cycles. */
static void take_words(struct tail_group *group, struct tail_subject *subject)
{
	if (!group->words) {
		group->prio = subject->prio;
		group->is_inversion = subject->is_inversion;
	}
	keep_if_same(&group->caller, &subject->caller);
	keep_if_same(&group->victim, &subject->victim);
	if (group->prio != subject->prio)
		group->prio = subject->prio = UNKNOWN_8;
	group->is_inversion &= subject->is_inversion;
	group->has_others |= subject->has_others;
	group->is_sampled |= subject->is_sampled;
	subject->has_others = group->has_others;
	subject->is_sampled = group->is_sampled;
	free(group->words);
	group->words = tail_subject_words(subject);
}

static struct tail_group *find_group(const struct tail *tail, const char *key)
{
	array_for_each(group, &tail->groups)
		if (!strcmp((*group)->key, key))
			return *group;
	return NULL;
}

static struct tail_group *add_group(struct tail *tail, const char *key,
				    enum cause cause, struct text *reason)
{
	struct tail_group *group = new_zeroed(struct tail_group, 1);

	*group = (struct tail_group){
		must(strdup(key)),
		cause,
		reason->count ? must(strdup(text_string(reason))) : NULL,
		.worst_ns = -1,
		.culprit_tid = NO_TID,
	};
	*array_push(&tail->groups) = group;
	return group;
}

static struct tail_group *mixed_group(struct tail *tail, enum cause cause,
				      struct text *reason)
{
	char *key =
		new_string("%s\t%s", cause_name(cause), text_string(reason));
	struct tail_group *group = find_group(tail, key);

	if (!group) {
		group = add_group(tail, key, cause, reason);
		group->is_mixed = true;
		group->words = must(strdup("other culprits and code"));
		group->where = must(strdup("\"where\":null,"));
	}
	free(key);
	return group;
}

struct tail_group *tail_group_of(struct tail *tail, const struct answer *answer,
				 const struct cycle_place *place)
{
	const struct finding *finding = blamed_finding(answer->explanation);
	enum cause cause = answer->explanation->cause;
	struct tail_subject subject = tail_subject_of(answer);
	struct text reason = {}, key = {};
	struct tail_group *group;

	if (finding)
		text_reason_name(&reason, finding->is.reason);
	text_printf(&key, "%s\t%s\t%s\t%s\t%s", cause_name(cause),
		    text_string(&reason), text_string(&subject.who),
		    text_string(&subject.source), text_string(&subject.code));
	group = find_group(tail, text_string(&key));
	if (!group && tail->groups.count < MOST_GROUPS)
		group = add_group(tail, text_string(&key), cause, &reason);
	group = group ?: mixed_group(tail, cause, &reason);
	group->inferred += subject.is_inferred;
	if (!group->is_mixed)
		take_words(group, &subject);
	if (cycle_place_length_ns(place) > group->worst_ns) {
		group->worst_ns = cycle_place_length_ns(place);
		group->worst = *place;
		if (!group->is_mixed)
			take_worst(group, &subject, answer);
	}
	tail_subject_free(&subject);
	text_free(&reason);
	text_free(&key);
	return group;
}

static int worst_first(const void *left, const void *right)
{
	const struct tail_group *a = *(struct tail_group *const *)left;
	const struct tail_group *b = *(struct tail_group *const *)right;

	return COMPARE(b->worst_ns, a->worst_ns) ?: strcmp(a->key, b->key);
}

void tail_sort(struct tail *tail)
{
	array_sort(&tail->groups, worst_first);
}

void tail_free(struct tail *tail)
{
	array_for_each(group, &tail->groups) {
		forget_worst(*group);
		free((*group)->words);
		free((*group)->caller);
		free((*group)->victim);
		recurrence_free(&(*group)->recurrence);
		free((*group)->key);
		free((*group)->reason);
		free(*group);
	}
	free(tail->groups.at);
	*tail = (struct tail){};
}
