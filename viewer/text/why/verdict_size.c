// SPDX-License-Identifier: MIT
/* Holds a verdict to three lines, whatever names and doubts it has to carry. */
#include "viewer/text/why/phrase.h"

/* A verdict is to be read at a glance, on the smallest common terminal. */
#define VERDICT_LINES 3
#define VERDICT_COLUMNS 80
/* Two such words leave room on their line.  A range of addresses is shorter. */
#define LONGEST_WORD 34
#define ELLIPSIS "..."

/*
 * How much of @words fits, wrapped at spaces.  No character has more columns than
 * bytes, so counting bytes is safe, and gives the same verdict in every locale.
 */
static size_t fitting_size(const char *words)
{
	const char *at = words;

	for (int line = 0; line < VERDICT_LINES; line++) {
		size_t room =
			MIN(VERDICT_COLUMNS,
			    VERDICT_LINES * VERDICT_COLUMNS - (at - words));
		const char *space;

		if (strnlen(at, room + 1) <= room)
			return strlen(words);
		space = memrchr(at, ' ', room + 1);
		if (!space)
			break;
		at = space + 1;
	}
	return at - words;
}

bool verdict_fits(struct text *text)
{
	return fitting_size(text_string(text)) == text->count;
}

/* The cut falls neither in a character nor in an escape, and spares punctuation. */
static void text_shortened(struct text *text, const char *word, size_t size)
{
	size_t head = LONGEST_WORD - strlen(ELLIPSIS), tail = size;
	const char *escape = memrchr(word, '\\', head);

	if (escape && escape + strlen("\\u202e") > word + head)
		head = escape - word;
	while ((word[head] & 0xc0) == 0x80)
		head--;
	while (tail > LONGEST_WORD && strchr(").,:;", word[tail - 1]))
		tail--;
	text_bytes(text, word, head);
	text_add(text, ELLIPSIS);
	text_bytes(text, word + tail, size - tail);
}

void verdict_shorten_words(struct text *text)
{
	struct text shorter = { .ascii = text->ascii };

	for (const char *at = text_string(text); *at;) {
		size_t size = strcspn(at, " ") ?: 1;

		if (size > LONGEST_WORD)
			text_shortened(&shorter, at, size);
		else
			text_bytes(&shorter, at, size);
		at += size;
	}
	text_free(text);
	*text = shorter;
}

/* The last of @marks that ends a word within @size bytes, or 0 if none does. */
static size_t last_mark(const char *words, size_t size, const char *marks)
{
	while (size-- > 1)
		if (words[size] == ' ' && strchr(marks, words[size - 1]))
			return size - 1;
	return 0;
}

/* Ends the verdict with the last clause that fits.  The note repeats its sentence. */
static void move_end_to_note(struct answer *answer, struct text *text)
{
	const char *words = text_string(text);
	size_t size = fitting_size(words);
	size_t end = last_mark(words, size, ".:;") ?: size - strlen(". ");
	size_t stop = last_mark(words, size, ".");
	struct text note = {};

	text_add(&note, stop ? words + stop + strlen(". ") : words);
	answer_add_note(answer, &note);
	text_free(&note);
	text->count = end;
	text_char(text, '.');
}

void answer_set_verdict(struct answer *answer, struct text *text)
{
	if (!verdict_fits(text))
		verdict_shorten_words(text);
	if (!verdict_fits(text))
		move_end_to_note(answer, text);
	answer->verdict = (char *)text_string(text);
}
