// SPDX-License-Identifier: MIT
#include "viewer/ui/kind.h"

const char *kind_tag(const struct dictionary *dictionary, u8 id)
{
	static const char *const tags[RECORD_IDS] = {
#define EVENT(id, TAG, tag, ...) [id] = #tag,
#include <rtmon/expand.h>
	};

	/* A FOREIGN event goes by the name of UNKNOWN. */
	if (id == EV_FOREIGN)
		id = EV_UNKNOWN;
	return tags[id] ?: dictionary->records[id].name ?: "unknown";
}

wchar_t kind_glyph(const struct dictionary *dictionary, u8 id, bool ascii)
{
	const struct record_def *def = &dictionary->records[id];
	wchar_t glyph = ascii || !def->glyph ? def->ascii :
					       canvas_first_glyph(def->glyph);

	/* A log's own dictionary may hold anything. */
	return wcwidth(glyph) == 1 ? glyph : L'?';
}

enum ink kind_ink(const struct dictionary *dictionary, u8 id)
{
	if (id == EV_OVERRUN || id == EV_UNDERRUN || id == EV_FATAL_OVERRUN ||
	    id == EV_MAX_ERRORS)
		return INK_ALARM;
	switch (dictionary->records[id].class) {
	case CLASS_META:
		return id == EV_FLUSH ? INK_FAINT : INK_ALARM;
	case CLASS_INTR:
		return INK_INTERRUPT;
	case CLASS_SIGNAL:
		return INK_SIGNAL;
	case CLASS_USER:
	case CLASS_FRAMESCHED:
		return INK_USER;
	case CLASS_DISK:
	case CLASS_NET:
		return INK_IO;
	default:
		return INK_PLAIN;
	}
}

bool kind_is_notable(const struct dictionary *dictionary, u8 id)
{
	enum record_class class = dictionary->records[id].class;

	return class == CLASS_SIGNAL || class == CLASS_USER ||
	       class == CLASS_FRAMESCHED;
}
