/* SPDX-License-Identifier: MIT */
/* Says where a recording's logs went, and how to view them. */
#ifndef RTMOND_SINKS_SUMMARY_H
#define RTMOND_SINKS_SUMMARY_H

#include "rtmond/core/report.h"
#include "rtmond/sinks/log_file.h"

void summary_report(const struct file_set *set,
		    const struct recording_progress *progress);

#endif
