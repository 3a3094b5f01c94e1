// SPDX-License-Identifier: MIT
/* Says what makes two late cycles alike, and keeps a group for each kind. */
#include "viewer/run/tail_groups.h"

#include "lib/base/sorted.h"
#include "viewer/text/why/where_text.h"

/* Beyond these, a new kind of cycle joins a group that has its reason alone. */
#define MOST_GROUPS 200

/* What an answer blames, in words without a tid or an address. */
struct tail_subject {
	struct text who;
	struct text source; /* an interrupt or a signal */
	struct text function;
	struct text code; /* the function, with its module and its caller */
	bool is_sampled;
};

static void name_culprit(struct tail_subject *subject,
			 const struct explanation *explanation)
{
	u32 culprit = explanation->culprit;

	if (culprit == explanation->task)
		text_add(&subject->who, "itself");
	else if (culprit != NO_TASK)
		text_task_name(&subject->who, explanation->model, culprit,
			       explanation->time.to_ns);
}

static void name_source(struct tail_subject *subject, const struct model *model,
			const struct finding *finding)
{
	enum reason reason = finding->is.reason;

	if (reason == REASON_INTERRUPT || reason == REASON_DEVICE)
		text_interrupt(&subject->source, model, finding->is.id);
	else if (reason == REASON_HANDLER)
		text_signal(&subject->source, finding->is.id);
}

static void name_code(struct tail_subject *subject, const struct answer *answer)
{
	struct where where = where_of(answer->explanation);
	struct call_frame frame;
	struct location site;

	subject->is_sampled = where.place.samples;
	if (code_place_function(&where.place, &frame) ||
	    code_place_function(&where.holder, &frame)) {
		text_untrusted(&subject->function, frame.function, SIZE_MAX);
		text_kernel_function(&subject->code, &frame);
	}
	if (!where_call_site(answer->symbols, answer->explanation->model,
			     where.place.stack, &site))
		return;
	if (subject->code.count)
		text_add(&subject->code, " from ");
	else
		text_untrusted(&subject->function, site.function, SIZE_MAX);
	text_untrusted(&subject->code, site.function, SIZE_MAX);
}

static struct tail_subject subject_of(const struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
	const struct finding *finding = blamed_finding(explanation);
	struct text empty = { .ascii = answer->ascii };
	struct tail_subject subject = { empty, empty, empty, empty };

	if (!finding)
		return subject;
	name_culprit(&subject, explanation);
	name_source(&subject, explanation->model, finding);
	name_code(&subject, answer);
	return subject;
}

static void subject_free(struct tail_subject *subject)
{
	text_free(&subject->who);
	text_free(&subject->source);
	text_free(&subject->function);
	text_free(&subject->code);
}

static void add_clause(struct text *words, const char *lead, struct text *text)
{
	if (!text->count)
		return;
	text_printf(words, "%s%s%s", words->count ? ", " : "", lead,
		    text_string(text));
}

static char *words_of(struct tail_subject *subject,
		      const struct explanation *explanation)
{
	const struct finding *finding = blamed_finding(explanation);
	struct text words = {};

	add_clause(&words, "", &subject->source);
	if (explanation->culprit != explanation->task || !words.count)
		add_clause(&words, words.count ? "by " : "", &subject->who);
	if (finding &&
	    reason_has(finding->is.reason, TRAIT_OTHER_RAN_INSTEAD) &&
	    finding->is.other == explanation->culprit &&
	    finding->other_prio != UNKNOWN_8) {
		text_add(&words, " (");
		text_policy(&words, finding->other_policy, finding->other_prio);
		text_char(&words, ')');
	}
	add_clause(&words, subject->is_sampled ? "once sampled in " : "in ",
		   &subject->code);
	return (char *)text_string(&words);
}

static void forget_worst(struct tail_group *group)
{
	free(group->culprit);
	free(group->function);
	free(group->words);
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
	group->words = words_of(subject, explanation);
	json_where(&where, answer);
	group->where = (char *)text_string(&where);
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

/* A sample shows one moment of a delay, so it does not tell two delays apart. */
struct tail_group *tail_group_of(struct tail *tail, const struct answer *answer,
				 const struct cycle_place *place)
{
	const struct finding *finding = blamed_finding(answer->explanation);
	enum cause cause = answer->explanation->cause;
	struct tail_subject subject = subject_of(answer);
	struct text reason = {}, key = {};
	struct tail_group *group;

	if (finding)
		text_reason_name(&reason, finding->is.reason);
	text_printf(&key, "%s\t%s\t%s\t%s\t%s", cause_name(cause),
		    text_string(&reason), text_string(&subject.who),
		    text_string(&subject.source),
		    subject.is_sampled ? "" : text_string(&subject.code));
	group = find_group(tail, text_string(&key));
	if (!group && tail->groups.count < MOST_GROUPS)
		group = add_group(tail, text_string(&key), cause, &reason);
	group = group ?: mixed_group(tail, cause, &reason);
	if (cycle_place_length_ns(place) > group->worst_ns) {
		group->worst_ns = cycle_place_length_ns(place);
		group->worst = *place;
		if (!group->is_mixed)
			take_worst(group, &subject, answer);
	}
	subject_free(&subject);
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
		recurrence_free(&(*group)->recurrence);
		free((*group)->key);
		free((*group)->reason);
		free(*group);
	}
	free(tail->groups.at);
	*tail = (struct tail){};
}
