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
	enum log_path path = choose_path();
	struct record_slot slot;

	if (path == NOT_RECORDED)
		return;
	if (unlikely(id == EV_OVERRUN)) {
		log_overrun(*(const struct rec_overrun *)record);
		return;
	}
	if (!(path == FAST_PATH && reserve(FAST_PATH, &slot, id, size)) &&
	    !reserve(SLOW_PATH, &slot, id, size))
		return;
	memcpy(slot.record + FIELDS_OFFSET, record + FIELDS_OFFSET,
	       size - FIELDS_OFFSET);
	commit(&slot, size);
}
