// SPDX-License-Identifier: MIT
/* The fields of reasons.def that name the system call and the span that a task ran in. */
#include "viewer/text/why/phrase.h"

/* The entry that has most of @part's time, or of its excess over @usual; else NULL. */
static const struct tallied_time *chief_entry(const struct time_tally *tally,
					      const struct time_tally *usual,
					      s64 ns)
{
	array_for_each(entry, &tally->entries)
		if (ns > 0 &&
		    entry->ns - (usual ? time_tally_ns(usual, entry->id) : 0) >
			    ns / 2)
			return entry;
	return NULL;
}

static void add_span(const struct phrase *phrase, u32 name)
{
	text_add(phrase->text, "its span ");
	text_untrusted(phrase->text, model_string(phrase->model, name),
		       SIZE_MAX);
}

const struct tallied_time *part_chief_call(const struct part *part)
{
	return chief_entry(&part->calls, NULL, part->ns);
}

bool phrase_other_code(const struct phrase *phrase)
{
	const struct part *part = phrase->part;
	const struct tallied_time *call = part_chief_call(part);
	const struct tallied_time *span =
		chief_entry(&part->spans, NULL, part->ns);

	if (phrase_code(phrase))
		return true;
	if (call)
		text_syscall(phrase->text, phrase->model, call->id);
	if (call && span)
		text_add(phrase->text, " in ");
	if (span)
		add_span(phrase, span->id);
	return call || span;
}

/* The span that makes the loop's cycles says nothing about one of them. */
const struct tallied_time *part_own_span(const struct explanation *explanation,
					 const struct part *part)
{
	const struct loop *loop = explanation->loop;
	const struct part *usual =
		explanation->by_excess ?
			parts_find_like(&explanation->usual, part) :
			NULL;
	const struct tallied_time *span =
		chief_entry(&part->spans, usual ? &usual->spans : NULL,
			    part->ns - (usual ? usual->ns : 0));

	return span && loop && loop->info.kind == CYCLE_BY_SPAN &&
			       loop->info.name == span->id ?
		       NULL :
		       span;
}

bool phrase_own_span(const struct phrase *phrase)
{
	const struct part *part = phrase->part;
	const struct tallied_time *span =
		part_own_span(phrase->explanation, part);

	if (!span)
		return false;
	if (span->ns > part->ns / 2) {
		text_add(phrase->text, "mostly");
	} else {
		text_duration(phrase->text, span->ns);
		text_add(phrase->text, " of that");
	}
	text_add(phrase->text, " in ");
	add_span(phrase, span->id);
	return true;
}
