/* SPDX-License-Identifier: MIT */
/* How this machine's scheduler is set, as facts of a log. */
#ifndef RTMOND_CORE_SCHEDULER_SETTINGS_H
#define RTMOND_CORE_SCHEDULER_SETTINGS_H

#include "lib/log/scheduler_facts.h"

/* Adds those that can be learnt now, without mounting anything. */
void scheduler_settings_read(struct facts *facts);

#endif
