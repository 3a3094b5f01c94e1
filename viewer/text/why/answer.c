// SPDX-License-Identifier: MIT
#include "viewer/text/why/phrase.h"

void answer_write(struct answer *answer, const struct explanation *explanation,
		  struct symbols *symbols, bool ascii)
{
	*answer = (struct answer){ explanation, symbols, ascii };
	answer_write_verdict(answer);
	answer_write_lines(answer);
	answer_write_omissions(answer);
	answer_write_advice(answer);
	answer_write_notes(answer);
}

void answer_add_note(struct answer *answer, struct text *text)
{
	bool is_new = text->count;

	array_for_each(note, &answer->notes)
		is_new &= strcmp(*note, text_string(text)) != 0;
	if (is_new)
		*array_push(&answer->notes) = must(strdup(text_string(text)));
	text_clear(text);
}

void answer_free(struct answer *answer)
{
	array_for_each(line, &answer->lines)
		free(line->text);
	array_for_each(note, &answer->notes)
		free(*note);
	free(answer->lines.at);
	free(answer->notes.at);
	free(answer->verdict);
}
