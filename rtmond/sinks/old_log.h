/* SPDX-License-Identifier: MIT */
/* Deals with an older file that has a new log's name, without harming it. */
#ifndef RTMOND_SINKS_OLD_LOG_H
#define RTMOND_SINKS_OLD_LOG_H

#include "lib/base/error.h"

/* Opens @path if it is a finished log or an empty file, or else says what it is. */
int old_log_open(const char *path, struct error *err);

/* Fails unless @path is such a file, or does not exist. */
int old_log_check(const char *path, struct error *err);

/* Checks, and then moves any older log aside, or with @overwrite removes it. */
int old_log_make_way(const char *path, bool overwrite, struct error *err);

#endif
