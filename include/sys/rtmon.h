/* SPDX-License-Identifier: MIT */
/*
 * User events.  Link with -lrtmon, or with -lrtmonstubs to make every call a
 * no-op.
 *
 * Every call is async-signal-safe, keeps errno and never blocks.  A thread's
 * first call sets the thread up, recorded or not; later ones make no system
 * call.  A name is copied, and cut to RTMON_NAME_MAX bytes; NULL is "".
 */
#ifndef SYS_RTMON_H
#define SYS_RTMON_H

#ifdef __cplusplus
extern "C" {
#endif

#define RTMON_EVENT_MAX 19999
#define RTMON_NAME_MAX 127

/* Binds each call when the program loads, not in its real-time loop. */
#ifdef __has_attribute
#if __has_attribute(__noplt__)
#define RTMON_CALL __attribute__((__noplt__))
#endif
#endif
#ifndef RTMON_CALL
#define RTMON_CALL
#endif

typedef unsigned short event_t;

/* A numbered event.  A number above RTMON_EVENT_MAX is logged as K1. */
RTMON_CALL void rtmon_log_user_tstamp(event_t evt, unsigned long long qual1,
				      unsigned long long qual2,
				      unsigned long long qual3,
				      unsigned long long qual4);

/* A named event. */
RTMON_CALL void rtmon_mark(const char *name, unsigned long long value);

/* Spans nest within a thread.  An end with no span open is ignored. */
RTMON_CALL void rtmon_span_begin(const char *name);
RTMON_CALL void rtmon_span_end(void);

/* The counter called @name has @value from now on. */
RTMON_CALL void rtmon_counter(const char *name, long long value);

/* Has each flight recorder (rtmond --ring) save the time around this call. */
RTMON_CALL void rtmon_trigger(void);

#undef RTMON_CALL

#ifdef __cplusplus
}
#endif

#endif
