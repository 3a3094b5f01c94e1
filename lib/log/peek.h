/* SPDX-License-Identifier: MIT */
/* Tells what a file is from its first bytes, however long or damaged the rest. */
#ifndef LOG_PEEK_H
#define LOG_PEEK_H

#include "lib/log/facts.h"

/* Whether the file begins as a log of any version does. */
bool log_peek_magic(int fd);

/* Adds the log's facts to @facts; or none, if they cannot be read. */
void log_peek_facts(int fd, struct facts *facts);

#endif
