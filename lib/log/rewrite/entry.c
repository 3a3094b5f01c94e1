// SPDX-License-Identifier: MIT
#include "lib/log/rewrite/entry.h"

#include "lib/log/log.h"

typedef u64 time_fn(u64 time, const void *arg);

static inline void map_times(void *record, const struct dictionary *dictionary,
			     time_fn *fn, const void *arg)
{
	const struct record_def *def = &dictionary->records[record_id(record)];

	for_each_field(field, def) {
		if (!field_is_time(field) || field_is_unknown(field, record))
			continue;
		for (unsigned int i = 0; i < field_count(field, record); i++)
			field_store(field, record, i,
				    fn(field_number(field, record, i), arg));
	}
}

struct record_in_log {
	const struct log *log;
	const struct log_record *record;
};

static u64 from_clock(u64 clock, const void *arg)
{
	const struct record_in_log *of = arg;

	return MIN(log_clock_to_ns(of->log, of->record, clock), TIME_LIMIT_NS);
}

static u64 plus(u64 time, const void *ns)
{
	return time + *(const u64 *)ns;
}

static u64 shifted(u64 time, const void *ns)
{
	return MAX(0, (s64)MIN(time, TIME_LIMIT_NS) + *(const s64 *)ns);
}

void entry_take(struct log_entry *entry, const struct log *log,
		const struct log_record *record)
{
	const struct dictionary *dictionary = log_dictionary(log);

	entry->ns = record->ns;
	entry->tid = record->tid;
	entry->pid = record->pid;
	entry->origin = record->origin;
	entry->cpu = record->cpu;
	if (record->origin == ORIGIN_CPU)
		entry->cpu = log->chunks.at[record->chunk].header.cpu;
	memcpy(entry->data, record->data,
	       record_size(dictionary, record->data, SIZE_MAX));
	map_times(entry->data, dictionary, from_clock,
		  &(struct record_in_log){ log, record });
}

void entry_shift(struct log_entry *entry, const struct dictionary *dictionary,
		 s64 ns)
{
	struct rec_gap *gap = (void *)entry->data;

	entry->ns = (s64)shifted(entry->ns, &ns);
	map_times(entry->data, dictionary, shifted, &ns);
	if (record_id(gap) == EV_GAP)
		gap->to_ns = shifted(gap->to_ns, &ns);
}

void record_shift_clocks(void *record, const struct dictionary *dictionary,
			 u64 ns)
{
	map_times(record, dictionary, plus, &ns);
}

void *entry_make(struct log_entry *entry, u8 id, enum origin_kind origin,
		 int cpu, s64 ns)
{
	entry->ns = ns;
	entry->tid = entry->pid = NO_TID;
	entry->cpu = (s16)cpu;
	entry->origin = origin;
	memset(entry->data, 0, UINT8_MAX);
	entry->data[0] = id;
	return entry->data;
}

void entry_make_gap(struct log_entry *entry, enum origin_kind origin, int cpu,
		    s64 ns, s64 to_ns, u8 cause)
{
	struct rec_gap *gap = entry_make(entry, EV_GAP, origin, cpu, ns);

	gap->to_ns = to_ns;
	gap->cause = cause;
}

void entry_make_anomaly(struct log_entry *entry, const struct anomaly *anomaly)
{
	anomaly_to_note(anomaly,
			entry_make(entry, EV_CLOCK_ANOMALY, ORIGIN_DAEMON,
				   NO_CPU, anomaly->from_ns));
}

s64 entry_loss_end(const struct log_entry *entry)
{
	const struct rec_dropped *dropped = (const void *)entry->data;
	const struct rec_gap *gap = (const void *)entry->data;

	if (record_id(gap) == EV_GAP)
		return MIN(gap->to_ns, TIME_LIMIT_NS);
	return record_id(dropped) == EV_DROPPED ? (s64)dropped->to_ns : -1;
}
