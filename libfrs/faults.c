// SPDX-License-Identifier: MIT
/* Finds a frame's overruns and underruns, and counts, logs and signals them. */
#include "libfrs/scheduler.h"

static enum frs_fault fault_of(const struct frs_entry *entry,
			       struct frs_progress progress)
{
	if (!entry->is_due || progress.yielded ||
	    entry->discipline & FRS_DISC_BACKGROUND)
		return FAULT_NONE;
	if (progress.ran)
		return entry->discipline & FRS_DISC_OVERRUNNABLE ?
			       FAULT_NONE :
			       FAULT_OVERRUN;
	return entry->discipline & FRS_DISC_UNDERRUNNABLE ? FAULT_NONE :
							    FAULT_UNDERRUN;
}

static bool mark_faults(struct frs *frs)
{
	bool found = false;

	for_each_entry(entry, &frs->queues[frs->position.minor]) {
		entry->fault = fault_of(
			entry, frs->activities[entry->activity].progress);
		found |= entry->fault;
	}
	return found;
}

bool faults_find(struct frs *frs)
{
	if (!frs->is_in_frame || !mark_faults(frs))
		return false;
	/* An activity that has died must not count as an overrun. */
	membership_drop_dead(frs);
	return mark_faults(frs);
}

static void log_recovery(struct frs *frs, const struct frs_decision *decision,
			 pid_t tid)
{
	switch (decision->recovery) {
	case RECOVERY_INJECT:
		log_event(INJECT, inject, IN_FRAME(frs), .target = tid);
		break;
	case RECOVERY_STRETCH:
		log_event(STRETCH, stretch, IN_FRAME(frs), .target = tid,
			  .extra_ns = decision->extra_ns);
		break;
	case RECOVERY_STEAL:
		log_event(STEAL, steal, IN_FRAME(frs), .target = tid,
			  .extra_ns = decision->extra_ns);
		break;
	default:
		log_event(NO_RECOVERY, no_recovery, IN_FRAME(frs),
			  .target = tid);
	}
}

static void report(struct frs *frs, const struct frs_decision *decision,
		   struct frs_entry *entry)
{
	bool is_overrun = entry->fault == FAULT_OVERRUN;
	pid_t tid = frs->activities[entry->activity].task.tid;
	u64 count = is_overrun ? ++frs->overruns : ++frs->underruns;
	u32 own_count = is_overrun ? ++entry->counts.overruns :
				     ++entry->counts.underruns;
	struct rec_overrun record = {
		IN_FRAME(frs),
		.target = tid,
		.count = count,
		.recovery = decision->recovery,
		.qual = { frs->position.minor, count, own_count,
			  decision->errors },
	};

	rtmon_frames_log(is_overrun ? EV_OVERRUN : EV_UNDERRUN, &record,
			 sizeof(record));
	if (is_overrun)
		log_recovery(frs, decision, tid);
	if (decision->recovery == RECOVERY_NONE)
		signal_if_safe(&frs->controller,
			       is_overrun ? frs->signals.sig_overrun :
					    frs->signals.sig_underrun);
}

void faults_report(struct frs *frs, const struct frs_decision *decision)
{
	struct queue *queue = &frs->queues[frs->position.minor];

	for_each_entry(entry, queue)
		if (entry->fault)
			report(frs, decision, entry);
	if (decision->outcome != OUTCOME_END)
		return;
	log_event(MAX_ERRORS, max_errors, IN_FRAME(frs),
		  .errors = decision->errors, .limit = decision->error_limit);
	for_each_entry(entry, queue)
		if (entry->fault == FAULT_OVERRUN)
			log_event(FATAL_OVERRUN, fatal_overrun, IN_FRAME(frs),
				  .target = frs->activities[entry->activity]
						    .task.tid);
}
