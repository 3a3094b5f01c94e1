/* SPDX-License-Identifier: MIT */
/* The importers of other tracers' files. */
#ifndef CONVERT_IMPORT_IMPORTERS_H
#define CONVERT_IMPORT_IMPORTERS_H

#include "convert/import/import.h"

/* These two need import->file; for CTF it is a directory. */
import_fn import_trace_dat, import_ctf;

import_fn import_ocaml_eventlog;

/* Whether @line is one of ftrace's header, or an event. */
bool ftrace_text_begins(const char *line);
/* @first is such a line, which the feed has just given. */
int import_ftrace_text(struct import *import, char *first, struct error *err);

#endif
