/* SPDX-License-Identifier: MIT */
/* A log as lines of ASCII, which convert back to the same events. */
#ifndef CONVERT_TEXTFORM_TEXTFORM_H
#define CONVERT_TEXTFORM_TEXTFORM_H

#include "lib/model/model.h"
#include "viewer/symbols/symbols.h"

/* The first line starts with this. */
#define TEXT_FORM_MAGIC "%rtmon "
/*
 * Every later release must read what this one writes: see
 * doc/reference/text-form.md.
 */
#define TEXT_FORM_VERSION 1

/* Writes the whole of @model's log. */
int textform_write(struct model *model, struct symbols *symbols, int fd,
		   struct error *err);

#endif
