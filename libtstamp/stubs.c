// SPDX-License-Identifier: MIT
/* librtmonstubs: the same calls, which do nothing. */
#include <sys/rtmon.h>

void rtmon_log_user_tstamp(event_t evt, unsigned long long qual1,
			   unsigned long long qual2, unsigned long long qual3,
			   unsigned long long qual4)
{
}

void rtmon_mark(const char *name, unsigned long long value)
{
}

void rtmon_span_begin(const char *name)
{
}

void rtmon_span_end(void)
{
}

void rtmon_counter(const char *name, long long value)
{
}

void rtmon_trigger(void)
{
}
