/* SPDX-License-Identifier: MIT */
/* The kernel's log, to which an oops or sysrq-z may dump ftrace's buffer. */
#ifndef CONVERT_IMPORT_CONSOLE_H
#define CONVERT_IMPORT_CONSOLE_H

#include <stdbool.h>

/* Returns @line without what printk, dmesg, a journal or a terminal put first. */
const char *console_message(const char *line);

/* Whether @line, the first that can be read, shows that the text is such a log. */
bool console_is_log(const char *line);

/* These take a line with or without its prefix. */
bool console_begins_dump(const char *line);
/* A row of dashes comes before a dump's first event, and after its last. */
bool console_is_rule(const char *line);
/* Whether it says that the console or the journal has lost messages. */
bool console_is_loss(const char *line);

#endif
