/* SPDX-License-Identifier: MIT */
#ifndef RTMOND_SERVICE_SERVICE_H
#define RTMOND_SERVICE_SERVICE_H

#include "rtmond/options.h"

/* Serves until a signal ends it. */
int serve(const struct options *options, struct error *err);

#endif
