/* SPDX-License-Identifier: MIT */
/* How each kind of event is named and drawn. */
#ifndef UI_KIND_H
#define UI_KIND_H

#include "lib/log/dictionary.h"
#include "viewer/ui/canvas.h"

/* Returns an event's short name, such as "sigsend". */
const char *kind_tag(const struct dictionary *dictionary, u8 id);
wchar_t kind_glyph(const struct dictionary *dictionary, u8 id, bool ascii);
enum ink kind_ink(const struct dictionary *dictionary, u8 id);
/* Signals, user events and the frame scheduler's events are notable. */
bool kind_is_notable(const struct dictionary *dictionary, u8 id);

#endif
