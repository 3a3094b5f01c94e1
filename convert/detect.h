/* SPDX-License-Identifier: MIT */
/* Tells a trace's form by its content, and runs the importer for it. */
#ifndef CONVERT_DETECT_H
#define CONVERT_DETECT_H

#include "convert/import/import.h"

/*
 * Returns 1 if it has written import->log; 0 if the feed is for the log's own
 * reader to take or refuse; or a negative errno.
 */
int import_any(struct import *import, struct error *err);

#endif
