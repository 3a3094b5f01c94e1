/* SPDX-License-Identifier: MIT */
/* Says where a recording's logs went, and how to view them. */
#ifndef RTMOND_SINKS_SUMMARY_H
#define RTMOND_SINKS_SUMMARY_H

#include "rtmond/sinks/log_file.h"
#include "rtmond/report.h"

void summarize_files(const struct file_set *set,
		     const struct progress *progress);

#endif
