// SPDX-License-Identifier: MIT
/* Finds the steps back that the reader hides, and gathers all anomalies. */
#include "lib/log/audit.h"

#include <fnmatch.h>

#include "lib/base/sorted.h"

/* The first event of a chunk begins within so many bytes. */
#define OPENING_SIZE 128
/* Ten flushes, each of which may miss a small offset. */
#define OFFSET_REACH_NS (2 * NSEC_PER_SEC)

enum audited_label { OF_NMI, OF_TICK };

struct audit *audit_new(void)
{
	struct audit *audit = new_zeroed(struct audit, 1);

	pthread_mutex_init(&audit->lock, NULL);
	audit->is_stale = true;
	return audit;
}

void audit_free(struct audit *audit)
{
	anomalies_free(&audit->in_records);
	anomalies_free(&audit->all);
	map_free(&audit->labels);
	map_free(&audit->task_places);
	free(audit->tasks.at);
	pthread_mutex_destroy(&audit->lock);
	free(audit);
}

void audit_keep(const struct log *log, struct anomaly anomaly)
{
	anomalies_add(&log->audit->in_records, anomaly);
	log->audit->is_stale = true;
}

void audit_add(const struct log *log, const struct log_record *record,
	       struct anomaly anomaly)
{
	if (audit_place(log, &log->chunks.at[record->chunk], record->ns,
			&anomaly))
		audit_keep(log, anomaly);
}

static void take_stored(const struct log *log, const struct log_record *record)
{
	const struct rec_clock_anomaly *note = record->data;
	s64 from_ns = log_clock_to_ns(log, record, note->from_ns);

	audit_keep(log,
		   (struct anomaly){
			   .from_ns = from_ns,
			   .to_ns = MAX(from_ns, log_clock_to_ns(log, record,
								 note->to_ns)),
			   .size_ns = note->size_ns > TIME_LIMIT_NS ?
					      UNKNOWN_ERROR :
					      (s64)note->size_ns,
			   .count = MIN(note->count, UINT32_MAX),
			   .pid = note->process,
			   .cpu = (s16)(note->target_cpu < MAX_CPUS ?
						note->target_cpu :
						NO_CPU),
			   .cause = note->cause,
		   });
}

static bool names_tick(const struct rec_label *label)
{
	char name[32] = {};

	memcpy(name, label->name, MIN(label->name_size, sizeof(name) - 1));
	return !fnmatch("tick_@(sched_timer|nohz_?(highres_)handler)", name,
			FNM_EXTMATCH);
}

static void take_label(const struct log_record *note, void *labels)
{
	const struct rec_label *label = note->data;

	if (note->id != EV_LABEL)
		return;
	if (label->kind == LABEL_NMI)
		map_put(labels, label->label, OF_NMI);
	else if (label->kind == LABEL_FUNCTION && names_tick(label))
		map_put(labels, label->label, OF_TICK);
}

static bool is_label(const struct log *log, u16 label, enum audited_label of)
{
	struct audit *audit = log->audit;

	audit->notes_read = log_for_each_note(log, audit->notes_read,
					      take_label, &audit->labels);
	return map_get(&audit->labels, label) == of;
}

/* A loss, and the entry to an NMI's handler, are written after their time. */
static bool is_backdated(const struct log *log, const struct log_record *record)
{
	const struct rec_intrentry *entry = record->data;

	if (record->id != EV_INTRENTRY)
		return record->id == EV_DROPPED ||
		       !log->preamble.dictionary.shapes[record->id].is_event;
	return is_label(log, entry->name, OF_NMI);
}

/* Records that are held at one time are one step, unless they go further back. */
static bool is_new_step(const struct hold *last, const struct hold *hold)
{
	return !last->moved_us || hold->ns != last->ns ||
	       (last->moved_us > 0 && hold->moved_us > last->moved_us);
}

static void take_moved(const struct log *log, const struct log_record *record)
{
	bool of_cpu = record->origin == ORIGIN_CPU && record->cpu != NO_CPU;
	struct hold *last = of_cpu ? &log->audit->cpus[record->cpu].hold :
				     &log->audit->hold;
	struct hold hold = { record->ns, record->moved_us };
	s64 size_ns = labs(record->moved_us) * NSEC_PER_USEC;

	if (is_backdated(log, record))
		return;
	if (is_new_step(last, &hold) || hold.moved_us < 0)
		audit_add(log, record,
			  (struct anomaly){
				  .from_ns = MAX(record->ns - size_ns, 0),
				  .to_ns = record->ns + size_ns,
				  .size_ns = size_ns,
				  .count = is_new_step(last, &hold),
				  .pid = NO_TID,
				  .cpu = (s16)(of_cpu ? record->cpu : NO_CPU),
				  .cause = ANOMALY_STEP_BACK,
				  .is_hidden = true,
			  });
	*last = hold;
}

/* A ring's next event cannot be from before the last moment that it was drained. */
static void take_first_of_chunk(const struct log *log,
				const struct log_record *record)
{
	const struct chunk *chunk = &log->chunks.at[record->chunk];
	s64 drained_ns;

	if (chunk->header.clock == RTMON_CLOCK_COUNTER && chunk->syncs_seen) {
		drained_ns = audit_drained_ns(log, chunk);
		if (drained_ns - record->ns >= CLOCK_TOLERANCE_NS) {
			if (is_backdated(log, record))
				return;
			audit_add(log, record,
				  (struct anomaly){ record->ns, drained_ns,
						    drained_ns - record->ns, 1,
						    NO_TID, record->cpu,
						    ANOMALY_OFFSET,
						    .is_hidden = true });
		}
	}
	log->audit->cpus[record->cpu].chunk = record->chunk + 1;
}

static void take_record(const struct log *log, const struct log_record *record)
{
	const struct rec_waking *waking = record->data;
	const struct rec_timer *timer = record->data;
	const struct rec_fork *fork = record->data;

	if (unlikely(record->moved_us))
		take_moved(log, record);
	if (unlikely(record->id == EV_CLOCK_ANOMALY))
		take_stored(log, record);
	if (record->origin != ORIGIN_CPU || record->cpu == NO_CPU)
		return;
	if (unlikely(log->audit->cpus[record->cpu].chunk != record->chunk + 1))
		take_first_of_chunk(log, record);
	if (record->id == EV_TIMER && is_label(log, timer->function, OF_TICK))
		audit_tick(log, record);
	if (!log->has_many_cpus)
		return;
	if (record->id == EV_SWITCH)
		audit_switch(log, record);
	else if (record->id == EV_WAKING)
		audit_waking(log, record, waking->target);
	else if (unlikely(record->id == EV_FORK))
		audit_waking(log, record, fork->child);
	else if (unlikely(record->id == EV_DROPPED || record->id == EV_GAP))
		audit_loss(log, record);
}

/* Most records need no look, and every report goes through them all. */
static inline bool is_of_interest(const struct log_record *record)
{
	static const bool ids[RECORD_IDS] = {
		[EV_CLOCK_ANOMALY] = true, [EV_SWITCH] = true,
		[EV_WAKING] = true,	   [EV_FORK] = true,
		[EV_DROPPED] = true,	   [EV_GAP] = true,
		[EV_TIMER] = true,
	};

	return ids[record->id] || record->moved_us ||
	       record->offset < OPENING_SIZE;
}

void audit_records(const struct log *log, const struct log_record *records,
		   size_t count, u64 first)
{
	struct audit *audit = log->audit;

	pthread_mutex_lock(&audit->lock);
	if (audit->records - first < count) {
		for (const struct log_record *record =
			     records + (audit->records - first);
		     record < records + count; record++)
			if (is_of_interest(record))
				take_record(log, record);
		audit->records = first + count;
	}
	pthread_mutex_unlock(&audit->lock);
}

/*
 * An offset shows only now and then, so it lasts longer than it is seen.  If time
 * never steps back, it is taken to last throughout.
 */
static void extend_offsets(const struct log *log, struct anomalies *anomalies)
{
	s64 reach_ns = log->end_ns;

	array_for_each(anomaly, &anomalies->list)
		if (anomaly->cause == ANOMALY_STEP_BACK &&
		    anomaly_is_doubt(anomaly))
			reach_ns = OFFSET_REACH_NS;
	array_for_each(anomaly, &anomalies->list) {
		if (anomaly->cause != ANOMALY_OFFSET)
			continue;
		anomaly->from_ns = MAX(anomaly->from_ns - reach_ns, 0);
		anomaly->to_ns += reach_ns;
	}
}

static int compare_anomalies(const void *left, const void *right)
{
	const struct anomaly *a = left, *b = right;

	return COMPARE(a->from_ns, b->from_ns)	   ?:
		       COMPARE(a->cause, b->cause) ?:
		       COMPARE(a->cpu, b->cpu)	   ?:
		       COMPARE(a->size_ns, b->size_ns);
}

const struct anomalies *log_anomalies(const struct log *log)
{
	struct audit *audit = log->audit;

	if (!audit->is_stale)
		return &audit->all;
	audit->is_stale = false;
	audit->all.list.count = 0;
	array_for_each(anomaly, &audit->in_records.list)
		if (!audit_tick_was_slewed(audit, anomaly))
			anomalies_add(&audit->all, *anomaly);
	audit_syncs(log, &audit->all);
	extend_offsets(log, &audit->all);
	array_for_each(anomaly, &audit->all.list) {
		anomaly->to_ns = MIN(anomaly->to_ns, log->end_ns);
		anomaly->from_ns = MIN(anomaly->from_ns, anomaly->to_ns);
	}
	array_sort(&audit->all.list, compare_anomalies);
	return &audit->all;
}
