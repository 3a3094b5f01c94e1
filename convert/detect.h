/* SPDX-License-Identifier: MIT */
/* Tells a trace's format by its content, and runs the importer for it. */
#ifndef CONVERT_DETECT_H
#define CONVERT_DETECT_H

#include "convert/import/import.h"

/*
 * Returns 1 if it has written import->log, or a negative errno.  Returns 0 if
 * the input is for no importer, so that the log's own reader must take or
 * refuse it.
 */
int detect_and_import(struct import *import, struct error *err);

#endif
