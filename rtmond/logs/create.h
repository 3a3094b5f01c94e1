/* SPDX-License-Identifier: MIT */
/* Makes a log's file, without harm to what was there. */
#ifndef RTMOND_LOGS_CREATE_H
#define RTMOND_LOGS_CREATE_H

#include "lib/base/error.h"

/* Returns a descriptor.  "-" is standard output. */
int create_log(const char *path, struct error *err);

#endif
