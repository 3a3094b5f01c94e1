/* SPDX-License-Identifier: MIT */
/* rtview's help.  The man page and the shell's completion are made from it. */
#ifndef VIEWER_HELP_H
#define VIEWER_HELP_H

#include "lib/base/flags.h"
#include "viewer/subcommands.h"

/* For browsing, it prints the overview of all commands. */
void help_print(const struct subcommand *command, const struct flag *flags);

#endif
