// SPDX-License-Identifier: MIT
#include "viewer/run/tail_subject.h"

#include "viewer/text/why/where_text.h"
#include "viewer/why/causes.h"

static void name_tasks(struct tail_subject *subject,
		       const struct explanation *explanation,
		       const struct finding *finding)
{
	u32 culprit = explanation->culprit, victim = finding->is.task;
	s64 ns = explanation->time.to_ns;

	subject->is_own = culprit == explanation->task;
	if (subject->is_own)
		text_add(&subject->who, "itself");
	else if (culprit != NO_TASK)
		text_task_name(&subject->who, explanation->model, culprit, ns);
	if (victim != explanation->task && victim != culprit &&
	    victim != NO_TASK)
		text_task_name(&subject->victim, explanation->model, victim,
			       ns);
	if (reason_has(finding->is.reason, TRAIT_OTHER_RAN_INSTEAD) &&
	    finding->is.other == culprit) {
		subject->prio = finding->other_prio;
		subject->policy = finding->other_policy;
	}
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

/*
 * A sample shows one moment of a delay.  That tells two delays apart only where one
 * piece of the kernel's code made all of it.
 */
static void name_functions(struct tail_subject *subject,
			   const struct answer *answer)
{
	struct where where = where_of(answer->explanation);
	struct call_frame frame;
	struct location site;

	if (where.place.samples &&
	    where.part->finding.is.reason != REASON_NONPREEMPTIBLE)
		return;
	subject->is_sampled = where.place.samples;
	if (code_place_function(&where.place, &frame) ||
	    (!where.holder.samples &&
	     code_place_function(&where.holder, &frame))) {
		text_untrusted(&subject->function, frame.function, SIZE_MAX);
		text_kernel_function(&subject->code, &frame);
	}
	if (!where_call_site(answer->symbols, answer->explanation->model,
			     where.place.stack, &site))
		return;
	if (subject->code.count) {
		text_untrusted(&subject->caller, site.function, SIZE_MAX);
		return;
	}
	text_untrusted(&subject->function, site.function, SIZE_MAX);
	text_untrusted(&subject->code, site.function, SIZE_MAX);
}

/* What a task was doing matters only if that, and not its priority, made the delay. */
static void name_activity(struct tail_subject *subject,
			  const struct answer *answer, const struct part *part)
{
	enum reason reason = part->finding.is.reason;
	const struct tallied_time *span;

	if (reason == REASON_LOWER_PRIORITY ||
	    reason == REASON_NONPREEMPTIBLE || reason == REASON_LATE_TIMER) {
		const struct tallied_time *call = part_chief_call(part);

		if (call)
			text_syscall(&subject->code, answer->explanation->model,
				     call->id);
		return;
	}
	span = reason == REASON_RUNNING ?
		       part_own_span(answer->explanation, part) :
		       NULL;
	if (!span)
		return;
	text_add(&subject->code, "its span ");
	text_untrusted(&subject->code,
		       model_string(answer->explanation->model, span->id),
		       SIZE_MAX);
}

struct tail_subject tail_subject_of(const struct answer *answer)
{
	const struct explanation *explanation = answer->explanation;
	const struct chain *chain = &explanation->chains[0];
	struct text empty = { .ascii = answer->ascii };
	struct tail_subject subject = { empty, empty, empty,	empty,
					empty, empty, UNKNOWN_8 };
	size_t length = chain_length(chain);
	const struct part *part;
	struct cause_sum sum;

	if (!blamed_finding(explanation))
		return subject;
	part = chain->links[length - 1];
	name_tasks(&subject, explanation, &part->finding);
	name_source(&subject, explanation->model, &part->finding);
	name_functions(&subject, answer);
	if (!subject.code.count)
		name_activity(&subject, answer, part);
	for (size_t i = 0; i < length; i++) {
		const struct finding *link = &chain->links[i]->finding;

		subject.is_inferred |= link->inferred;
		subject.is_inversion |= link->is.cause == CAUSE_INVERSION;
	}
	sum = causes_sum(explanation, chain, length - 1, NULL);
	subject.has_others = sum.matters && sum.sources > 1;
	return subject;
}

static void add_clause(struct text *words, const char *lead, struct text *text)
{
	if (text->count)
		text_printf(words, "%s%s%s", words->count ? ", " : "", lead,
			    text_string(text));
}

char *tail_subject_words(struct tail_subject *subject)
{
	struct text words = {};

	add_clause(&words, "", &subject->source);
	if (!subject->is_own || !words.count)
		add_clause(&words, words.count ? "by " : "", &subject->who);
	if (subject->prio != UNKNOWN_8) {
		text_add(&words, " (");
		text_policy(&words, subject->policy, subject->prio);
		text_char(&words, ')');
	}
	if (subject->has_others && words.count)
		text_add(&words, " and others");
	add_clause(&words, subject->is_sampled ? "sampled in " : "in ",
		   &subject->code);
	if (subject->caller.count)
		text_printf(&words, " from %s", text_string(&subject->caller));
	add_clause(&words, "holding up ", &subject->victim);
	return (char *)text_string(&words);
}

void tail_subject_free(struct tail_subject *subject)
{
	text_free(&subject->who);
	text_free(&subject->source);
	text_free(&subject->code);
	text_free(&subject->caller);
	text_free(&subject->function);
	text_free(&subject->victim);
}
