// SPDX-License-Identifier: MIT
/* The frame scheduler's events. */
#include "libtstamp/frames.h"

#define SLOT_CLASS CLASS_FRAMESCHED
#include "libtstamp/slot.h"

#define FIELDS_OFFSET (sizeof(struct rec_head) + sizeof(u16))

void rtmon_frames_prepare(void)
{
	if (!is_set_up())
		rtmon_thread_set_up();
}

static __attribute__((noinline)) void log_overrun(struct rec_overrun record)
{
	log_trigger(EV_OVERRUN, &record, sizeof(record));
}

void rtmon_frames_log(u8 id, const void *record, size_t size)
{
	enum pace pace = pace_now();
	struct slot slot;

	if (pace == NOT_AT_ALL)
		return;
	if (unlikely(id == EV_OVERRUN)) {
		log_overrun(*(const struct rec_overrun *)record);
		return;
	}
	if (!(pace == IN_A_HURRY && reserve(IN_A_HURRY, &slot, id, size)) &&
	    !reserve(IN_FULL, &slot, id, size))
		return;
	memcpy(slot.record + FIELDS_OFFSET, record + FIELDS_OFFSET,
	       size - FIELDS_OFFSET);
	commit(&slot, size);
}
