/* SPDX-License-Identifier: MIT */
#ifndef FTRACE_LEVELS_H
#define FTRACE_LEVELS_H

#include "lib/log/dictionary.h"

/* An interrupt's level, as far as its kind and name tell; else LEVEL_OTHER. */
u8 ftrace_level_by_name(const struct rec_label *label);

#endif
