/* SPDX-License-Identifier: MIT */
/* Cuts one interval out of a log, as a log that stands alone. */
#ifndef CONVERT_CUT_CUT_H
#define CONVERT_CUT_CUT_H

#include "lib/log/rewrite/copy.h"
#include "lib/model/model.h"

/*
 * Both ends are included, and lie within the log.  @model must not have been
 * replayed: what it knows at @from_ns is what the new log begins with.
 */
int cut_log(struct model *model, s64 from_ns, s64 to_ns, int fd,
	    const struct copy_options *options, struct error *err);

#endif
