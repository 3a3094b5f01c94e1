/* SPDX-License-Identifier: MIT */
/* One recording: an open file, its rings, and the probes that fill them. */
#ifndef RTMON_RECORDING_H
#define RTMON_RECORDING_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "labels.h"
#include "ring.h"
#include "targets.h"

struct vm_area_struct;

struct recording {
	/* Read by probes, and fixed before they can run. */
	struct ring __percpu *rings;
	struct labels *labels;
	struct targets targets;
	struct disk_filter *disk_filter;
	u32 features;

	u32 ring_size;
	cpumask_var_t cpus;
	struct list_head attachments;
	struct fault_counters *fault_counters;
	struct sigreturn_probes *sigreturn_probes;
};

struct recording *recording_create(struct rtmon_setup *setup);
void recording_destroy(struct recording *recording);
int recording_map(struct recording *recording, struct vm_area_struct *vma);
void recording_switch(struct recording *recording, bool on);
int recording_poll(struct recording *recording, struct rtmon_ring_state *state);

static __always_inline void *event_reserve(struct recording *recording, u8 id,
					   unsigned int size, u64 early,
					   const u64 *handover)
{
	void *record = NULL;
	struct ring *ring;

	/* Newer kernels call probes with preemption on. */
	preempt_disable_notrace();
	ring = this_cpu_ptr(recording->rings);
	if (likely(READ_ONCE(ring->on)))
		record = ring_reserve(ring, id, size, early, handover);
	if (unlikely(!record))
		preempt_enable_notrace();
	return record;
}

/*
 * Returns a record, every field of which the caller sets before it calls
 * event_commit(); or NULL.  Safe in any context.
 */
static __always_inline void *event_begin(struct recording *recording, u8 id,
					 unsigned int size)
{
	return event_reserve(recording, id, size, 0, NULL);
}

/* The same for the classes that targets narrow. */
static __always_inline void *target_event_begin(struct recording *recording,
						u8 id, unsigned int size)
{
	if (!targets_include_current(&recording->targets))
		return NULL;
	return event_begin(recording, id, size);
}

static __always_inline void event_commit(struct recording *recording)
{
	ring_commit(this_cpu_ptr(recording->rings));
	preempt_enable_notrace();
}

/* Records an event that has no fields. */
void event_bare(struct recording *recording, u8 id);
/* Records K0 in place of event @id. */
void event_undefined(struct recording *recording, u8 id, u32 value);

#endif
