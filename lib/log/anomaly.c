// SPDX-License-Identifier: MIT
#include "lib/log/anomaly.h"

/* Each cycle is compared with each anomaly, so there must be few. */
#define MOST_KEPT_APART 256

static bool are_alike(const struct anomaly *a, const struct anomaly *b)
{
	return a->cause == b->cause &&
	       anomaly_is_doubt(a) == anomaly_is_doubt(b);
}

/* An offset is seen only now and then, but it lasts in between. */
static bool are_one(const struct anomaly *a, const struct anomaly *b)
{
	return a->cpu == b->cpu && a->pid == b->pid &&
	       (a->cause == ANOMALY_OFFSET ||
		anomaly_meets(a, b->from_ns - 1, b->to_ns + 1));
}

static void join(struct anomaly *old, const struct anomaly *added)
{
	old->from_ns = MIN(old->from_ns, added->from_ns);
	old->to_ns = MAX(old->to_ns, added->to_ns);
	old->size_ns = MAX(old->size_ns, added->size_ns);
	old->count += added->count;
	old->is_hidden |= added->is_hidden;
	if (old->cpu != added->cpu)
		old->cpu = NO_CPU;
	if (old->pid != added->pid)
		old->pid = NO_TID;
}

void anomalies_add(struct anomalies *anomalies, struct anomaly anomaly)
{
	bool is_full = anomalies->list.count >= MOST_KEPT_APART;

	for (size_t i = anomalies->list.count; i--;) {
		struct anomaly *old = &anomalies->list.at[i];

		if (are_alike(old, &anomaly) &&
		    (is_full || are_one(old, &anomaly))) {
			join(old, &anomaly);
			return;
		}
	}
	*array_push(&anomalies->list) = anomaly;
}

const struct anomaly *anomalies_worst(const struct anomalies *anomalies)
{
	const struct anomaly *worst = NULL;

	array_for_each(anomaly, &anomalies->list)
		if (anomaly_is_doubt(anomaly) &&
		    (!worst || anomaly->size_ns > worst->size_ns))
			worst = anomaly;
	return worst;
}

struct anomaly anomalies_as_one(const struct anomalies *anomalies)
{
	const struct anomaly *worst = anomalies_worst(anomalies);
	struct anomaly all = *worst;

	array_for_each(anomaly, &anomalies->list)
		if (anomaly != worst && anomaly_is_doubt(anomaly))
			join(&all, anomaly);
	return all;
}

bool anomalies_have_slew(const struct anomalies *anomalies, s64 from_ns,
			 s64 to_ns, s64 least_ns)
{
	array_for_each(anomaly, &anomalies->list)
		if (anomaly->cause == ANOMALY_SLEW &&
		    anomaly->size_ns >= least_ns &&
		    anomaly_meets(anomaly, from_ns, to_ns))
			return true;
	return false;
}

void anomalies_free(struct anomalies *anomalies)
{
	free(anomalies->list.at);
	*anomalies = (struct anomalies){};
}

void anomaly_to_note(const struct anomaly *anomaly,
		     struct rec_clock_anomaly *note)
{
	note->cause = anomaly->cause;
	note->from_ns = anomaly->from_ns;
	note->to_ns = anomaly->to_ns;
	note->size_ns = anomaly->size_ns == UNKNOWN_ERROR ? UINT64_MAX :
							    anomaly->size_ns;
	note->count = anomaly->count;
	note->target_cpu = anomaly->cpu;
	note->process = anomaly->pid;
}
