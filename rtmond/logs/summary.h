/* SPDX-License-Identifier: MIT */
/* Says where a recording's logs went, and how to view them. */
#ifndef RTMOND_LOGS_SUMMARY_H
#define RTMOND_LOGS_SUMMARY_H

#include "rtmond/logs/log_file.h"
#include "rtmond/report.h"

void summarize_files(const struct file_set *set,
		     const struct progress *progress);

#endif
