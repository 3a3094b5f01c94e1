// SPDX-License-Identifier: MIT
#include "viewer/text/why/phrase.h"

#include <assert.h>

const struct reason_words reason_words[REASON_COUNT] = {
#define REASON(tag, cause, blame, traits, ...) [REASON_##tag] = { __VA_ARGS__ },
#include "reasons.def"
};

static const struct {
	const char *name;
	const char *phrase;
	const char *sum;
} cause_words[] = {
#define CAUSE(tag, ...) [CAUSE_##tag] = { __VA_ARGS__ },
#include "reasons.def"
};

const char *cause_name(enum cause cause)
{
	return cause_words[cause].name;
}

const char *cause_phrase(enum cause cause)
{
	return cause_words[cause].phrase;
}

const char *cause_sum_words(enum cause cause)
{
	return cause_words[cause].sum;
}

/*
 * Adds the words up to any of @ends, and returns that place.  It clears @known
 * if a field among them is unknown.  Outside brackets @known is NULL.
 */
static const char *add_until(const struct phrase *phrase, const char *at,
			     const char *ends, bool *known)
{
	for (; !strchr(ends, *at); at++) {
		phrase_field_fn *field;
		size_t size;

		if (*at != '{') {
			text_char(phrase->text, *at);
			continue;
		}
		size = strcspn(++at, "}");
		field = phrase_find_field(at, size);
		assert(field);
		if (known)
			*known &= !phrase_omits(phrase, field) && field(phrase);
		else
			field(phrase);
		at += size;
	}
	return at;
}

/* Adds the first alternative that is known.  Returns the place after the "]". */
static const char *add_bracket(const struct phrase *phrase, const char *at)
{
	size_t start = phrase->text->count;
	bool known = false;

	while (!known && *at != ']') {
		known = true;
		at = add_until(phrase, at + 1, "|]", &known);
		if (!known)
			phrase->text->count = start;
	}
	return strchr(at, ']') + 1;
}

struct phrase phrase_of(struct text *text, const struct answer *answer,
			const struct part *part, s64 ns)
{
	return (struct phrase){
		.text = text,
		.explanation = answer->explanation,
		.model = answer->explanation->model,
		.symbols = answer->symbols,
		.part = part,
		.finding = &part->finding,
		.ns = ns,
	};
}

void phrase_add(const struct phrase *phrase, const char *words)
{
	while (*words) {
		words = add_until(phrase, words, "[", NULL);
		if (*words)
			words = add_bracket(phrase, words);
	}
}

void text_words(struct text *text, const struct answer *answer,
		const struct part *part, s64 ns, const char *words)
{
	struct phrase phrase = phrase_of(text, answer, part, ns);

	phrase_add(&phrase, words);
}

void text_class_advice(struct text *text, const struct answer *answer,
		       const struct part *part,
		       const struct class_advice *advice)
{
	struct phrase phrase = phrase_of(text, answer, part, NO_TIME);

	phrase.class = advice->class;
	phrase_add(&phrase, advice->words);
}

void phrase_add_part(const struct phrase *phrase)
{
	phrase_add(phrase, reason_words[phrase->finding->is.reason].phrase);
	if (phrase->finding->inferred)
		text_add(phrase->text, " (inferred)");
}
