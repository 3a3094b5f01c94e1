// SPDX-License-Identifier: MIT
#include "viewer/convert/import/recognise.h"

#include "viewer/convert/textform/textform.h"

#define GZIP_MAGIC "\x1f\x8b"

int import_any(struct import *import, struct error *err)
{
	struct feed *feed = &import->feed;

	if (feed_starts_with(feed, GZIP_MAGIC)) {
		feed_unpack(feed);
		import->file = NULL;
	}
	if (!feed_starts_with(feed, TEXT_FORM_MAGIC))
		return 0;
	return import_open_log(import, err)				  ?:
		       import_text_form(import, import_line(import), err) ?:
									    1;
}
