/* SPDX-License-Identifier: MIT */
/* The pieces that words.c and wait_words.c build a phrase from. */
#ifndef TEXT_WHY_PHRASE_H
#define TEXT_WHY_PHRASE_H

#include "viewer/why/explain.h"
#include "viewer/text/why/places.h"

struct phrase {
	struct text *text;
	const struct explanation *explanation;
	const struct part *part;
	const struct finding *finding;
	s64 ns;
};

static inline void duration(const struct phrase *phrase, const char *before)
{
	if (phrase->ns == NO_TIME)
		return;
	text_add(phrase->text, before);
	text_duration(phrase->text, phrase->ns);
}

static inline void verb(const struct phrase *phrase, const char *words)
{
	text_add(phrase->text, words);
	duration(phrase, " for ");
}

static inline void other(const struct phrase *phrase, const char *before)
{
	if (phrase->finding->is.other == NO_TASK)
		return;
	text_add(phrase->text, before);
	text_actor(phrase->text, phrase->explanation,
		   phrase->finding->is.other);
}

static inline void on_cpu(const struct phrase *phrase)
{
	if (phrase->finding->cpu != NO_CPU)
		text_printf(phrase->text, " on CPU %d", phrase->finding->cpu);
}

static inline void times(const struct phrase *phrase)
{
	if (phrase->part->count == 2)
		text_add(phrase->text, ", twice");
	if (phrase->part->count <= 2)
		return;
	text_add(phrase->text, ", ");
	text_grouped(phrase->text, phrase->part->count);
	text_add(phrase->text, " times");
}

/* Between real-time priorities the second needs no unit. */
static inline void second_prio(struct text *text, u8 first, u8 prio)
{
	if (first != DEADLINE_PRIO && prio != DEADLINE_PRIO &&
	    prio_is_realtime(first) && prio_is_realtime(prio))
		text_unsigned(text, LOWEST_RT_PRIO - prio);
	else
		text_prio(text, prio);
}

void say_call(const struct phrase *phrase);
void say_lock(const struct phrase *phrase);
void say_waiting(const struct phrase *phrase);
void say_disk(const struct phrase *phrase);
void say_late_timer(const struct phrase *phrase);

#endif
