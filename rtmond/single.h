/* SPDX-License-Identifier: MIT */
#ifndef RTMOND_SINGLE_H
#define RTMOND_SINGLE_H

#include "rtmond/options.h"

/* Makes one recording, into files.  Returns the exit status. */
int record_once(struct options *options);

#endif
