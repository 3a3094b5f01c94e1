/* SPDX-License-Identifier: MIT */
/* What a log's clock did that the log's times do not show. */
#ifndef LOG_ANOMALY_H
#define LOG_ANOMALY_H

#include "lib/log/run.h"

/* A smaller error is half of the least delay that `why` is meant for, and raises no doubt. */
#define CLOCK_TOLERANCE_NS (50 * NSEC_PER_USEC)
#define UNKNOWN_ERROR INT64_MAX

struct anomaly {
	s64 from_ns; /* the time that it bears on, with both ends */
	s64 to_ns;
	s64 size_ns; /* the largest error seen, or UNKNOWN_ERROR */
	u64 count;
	u32 pid; /* if it is of one program's events, else NO_TID */
	s16 cpu; /* if it is of one CPU, else NO_CPU */
	u8 cause; /* ANOMALY_* */
	bool is_hidden; /* a copy of every record would not show it */
};

/* All zeros is an empty list.  Its length has a limit. */
struct anomalies {
	ARRAY(struct anomaly) list;
};

/* Whether times that it bears on may be wrong enough to matter. */
static inline bool anomaly_is_doubt(const struct anomaly *anomaly)
{
	return anomaly->cause != ANOMALY_RESTART &&
	       anomaly->cause != ANOMALY_SLEW &&
	       anomaly->size_ns >= CLOCK_TOLERANCE_NS;
}

static inline bool anomaly_meets(const struct anomaly *anomaly, s64 from_ns,
				 s64 to_ns)
{
	return anomaly->from_ns <= to_ns && anomaly->to_ns >= from_ns;
}

/* Joins it to a like one that it meets, or to any like one if the list is full. */
void anomalies_add(struct anomalies *anomalies, struct anomaly anomaly);
/* Returns the doubt with the largest error, or NULL if there is no doubt. */
const struct anomaly *anomalies_worst(const struct anomalies *anomalies);
/* The worst doubt, stretched over all the others.  There must be one. */
struct anomaly anomalies_as_one(const struct anomalies *anomalies);
/* Whether a slew of @least_ns or more meets the time from @from_ns to @to_ns. */
bool anomalies_have_slew(const struct anomalies *anomalies, s64 from_ns,
			 s64 to_ns, s64 least_ns);
void anomalies_free(struct anomalies *anomalies);

/* Sets the fields of @note, whose times are then those of @anomaly. */
void anomaly_to_note(const struct anomaly *anomaly,
		     struct rec_clock_anomaly *note);

#endif
