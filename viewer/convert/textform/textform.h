/* SPDX-License-Identifier: MIT */
/* A log as lines of ASCII, which convert back to the same events. */
#ifndef TEXTFORM_TEXTFORM_H
#define TEXTFORM_TEXTFORM_H

#include "viewer/convert/import/import.h"

/* The first line starts so. */
#define TEXT_FORM_MAGIC "%rtmon "

/* @first is that line, which the feed has just given. */
int import_text_form(struct import *import, char *first, struct error *err);

#endif
