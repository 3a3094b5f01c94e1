/* SPDX-License-Identifier: MIT */
/* Opens and sets up /dev/rtmon, and says why not in the user's terms. */
#ifndef RTMOND_SOURCES_MODULE_DEVICE_H
#define RTMOND_SOURCES_MODULE_DEVICE_H

#include <rtmon/abi.h>

#include "rtmond/core/recording.h"

/* Returns a descriptor with silent probes attached. */
int module_device_open(const struct recording *recording,
		       struct rtmon_setup *setup, struct error *err);
int module_device_add_targets(int fd, const struct target_config *targets,
			      struct error *err);

/* Whether it could be opened.  Attaches no probe. */
int module_device_check(struct error *err);

#endif
