/* SPDX-License-Identifier: MIT */
/* A recording's options: the same for rtmond, its clients and the protocol. */
#ifndef RTMOND_CORE_SETTINGS_H
#define RTMOND_CORE_SETTINGS_H

#include "lib/base/flags.h"
#include "rtmond/core/config.h"

struct settings {
	struct recording_config config;
	u32 named_classes;
	bool all_tasks; /* the command is not a target */
};

/* These flags set the members of a struct settings. */
extern const struct flag settings_flags[];

flag_parse_fn settings_parse_log_size; /* u64, from 64K */
flag_parse_fn settings_parse_ready_fd; /* int */

/*
 * If @help or @version is set, prints that and exits.  @usage describes the
 * program's own options, and is followed by the settings.
 */
void settings_answer_help(bool help, bool version, const char *usage);

void settings_init(struct settings *settings);

/* Call this after the last setting.  It refuses any that would do nothing. */
int settings_finish(struct settings *settings, struct error *err);
void settings_free(struct settings *settings);

#endif
