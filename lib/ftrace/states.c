// SPDX-License-Identifier: MIT
#include "lib/ftrace/states.h"

/*
 * Before Linux 4.14 the event had the task's own bits, and the one above them
 * all, which moved as more were added, for a preemption.
 */
enum {
	BIT_SLEEPING = 0x1,
	BIT_BLOCKED = 0x2,
	BIT_STOPPED = 0x4,
	BIT_TRACED = 0x8,
	BIT_DEAD = 0x10,
	BIT_ZOMBIE = 0x20,
	BIT_PARKED_OR_OLD_DEAD = 0x40,
	BIT_IDLE = 0x80,
	BIT_PREEMPTED = 0x100,
	OLD_BIT_PARKED = 0x200,
	OLD_BIT_NO_LOAD = 0x400,
};

/*
 * Linux 4.14 to 4.14.63 report a state's index in place of its bit, so 6, for a
 * zombie, is printed as D|T.  The first repair, in 4.15 and 4.14.64, reports the
 * bit above the right one, so a task that can run is S and a sleeper is D.  That
 * lasted until 4.20, 4.19.8 and 4.14.102.  Vendors took these changes at other
 * times, so the signs in the trace decide, and not the version.
 */
enum {
	SIGN_INDEX = 0x1, /* a state that only an index can explain */
	SIGN_IDLE_RUNS = 0x2, /* the idle task left as R, as it should */
	SIGN_IDLE_SLEEPS = 0x4,
	SIGN_BLOCKED = 0x8, /* some task left as D */
};

/* The indexes that are no bit.  In text they are the letters of their bits. */
static const struct {
	const char *letters;
	u8 state;
} odd_indexes[] = {
	[3] = { "S|D", STATE_STOPPED },
	[5] = { "S|T", STATE_DEAD },
	[6] = { "D|T", STATE_ZOMBIE },
	[7] = { "S|D|T", STATE_PARKED },
};

static u8 parked_or_dead(const struct kernel_traits *traits)
{
	return traits->new_states ? STATE_PARKED : STATE_DEAD;
}

static u8 state_of_bits(u64 bits, struct kernel_traits *traits)
{
	if (!bits)
		return STATE_RUNNABLE;
	if (bits & BIT_SLEEPING)
		return STATE_SLEEPING;
	if (bits & BIT_BLOCKED)
		return bits & OLD_BIT_NO_LOAD ? STATE_IDLE : STATE_BLOCKED;
	if (bits & (BIT_STOPPED | BIT_TRACED))
		return bits & BIT_STOPPED ? STATE_STOPPED : STATE_TRACED;
	if (bits & (BIT_DEAD | BIT_ZOMBIE))
		return bits & BIT_DEAD ? STATE_DEAD : STATE_ZOMBIE;
	if (bits & BIT_PARKED_OR_OLD_DEAD)
		return parked_or_dead(traits);
	if (bits & (bits - 1))
		return UNKNOWN_8;
	traits->new_states |= bits <= BIT_PREEMPTED;
	traits->high_preempt |= bits > OLD_BIT_PARKED;
	if (bits == OLD_BIT_PARKED && traits->high_preempt)
		return STATE_PARKED;
	return bits == BIT_IDLE ? STATE_IDLE : STATE_PREEMPTED;
}

u8 ftrace_state_of_letters(const char *letters, struct kernel_traits *traits)
{
	size_t size = strcspn(letters, " ");

	switch (*letters) {
	case 'R':
		return letters[size - 1] == '+' ? STATE_PREEMPTED :
						  STATE_RUNNABLE;
	case 'S':
		return STATE_SLEEPING;
	case 'D':
		return memchr(letters, 'N', size) ? STATE_IDLE : STATE_BLOCKED;
	case 'T':
		return STATE_STOPPED;
	case 't':
		return STATE_TRACED;
	case 'X':
		return traits->old_letters ? STATE_ZOMBIE : STATE_DEAD;
	case 'Z':
		return traits->old_letters ? STATE_DEAD : STATE_ZOMBIE;
	case 'P':
		return STATE_PARKED;
	/* trace-cmd's plugin gives the new bits the old letters. */
	case 'x':
		return parked_or_dead(traits);
	case 'I':
	case 'W':
		traits->new_states = true;
		traits->old_letters = *letters == 'W';
		return STATE_IDLE;
	default:
		return UNKNOWN_8;
	}
}

static u8 state_of_field(const struct ftrace_field *field,
			 struct kernel_traits *traits)
{
	u64 bits;
	bool is_number = ftrace_field_number(field, 10, &bits);

	if (!field)
		return UNKNOWN_8;
	if (!is_number && field->text[0] && field->text[1] == '|')
		for (size_t i = 0; i < ARRAY_SIZE(odd_indexes); i++)
			if (odd_indexes[i].letters &&
			    !strcmp(field->text, odd_indexes[i].letters))
				bits = i;
	if (bits < ARRAY_SIZE(odd_indexes) && odd_indexes[bits].letters) {
		traits->state_signs |= SIGN_INDEX;
		return odd_indexes[bits].state;
	}
	return is_number ? state_of_bits(bits, traits) :
			   ftrace_state_of_letters(field->text, traits);
}

u8 ftrace_state_of_switch(struct translator *translator,
			  const struct ftrace_field *field, u32 prev)
{
	struct kernel_traits *traits = &translator->traits;
	u8 state = state_of_field(field, traits);

	if (state == STATE_BLOCKED)
		traits->state_signs |= SIGN_BLOCKED;
	/* A debugger cannot stop a kernel thread, and 8 is the index of I. */
	else if (state == STATE_TRACED &&
		 translator_task(translator, prev)->kernel)
		traits->state_signs |= SIGN_INDEX;
	else if (!prev && state == STATE_RUNNABLE)
		traits->state_signs |= SIGN_IDLE_RUNS;
	else if (!prev && state == STATE_SLEEPING)
		traits->state_signs |= SIGN_IDLE_SLEEPS;
	return state;
}

/* @record has the state that its bit would mean, had it not been shifted. */
static u8 unshifted(const struct rec_switch *record, bool is_kernel_thread)
{
	switch (record->prev_state) {
	case STATE_SLEEPING:
		return STATE_RUNNABLE;
	case STATE_BLOCKED:
		return STATE_SLEEPING;
	case STATE_STOPPED:
		return STATE_BLOCKED;
	case STATE_TRACED:
		return STATE_STOPPED;
	case STATE_ZOMBIE:
		return STATE_DEAD;
	case STATE_PARKED:
		return STATE_ZOMBIE;
	case STATE_IDLE:
		return STATE_PARKED;
	/* I has landed on the bit of a preemption, which trace-cmd prints as R. */
	case STATE_RUNNABLE:
	case STATE_PREEMPTED:
		if (!is_kernel_thread)
			return STATE_PREEMPTED;
		return record->next ? UNKNOWN_8 : STATE_IDLE;
	default:
		return UNKNOWN_8;
	}
}

void ftrace_states_correct(struct translator *translator,
			   const struct origin *origin, const struct run *run)
{
	u8 signs = translator->traits.state_signs;
	bool is_shifted = signs == (SIGN_IDLE_SLEEPS | SIGN_BLOCKED);

	if (!is_shifted && !(signs & SIGN_INDEX))
		return;
	for_each_record(place, origin, run) {
		struct rec_switch *record = (void *)place.record;

		if (record_id(record) != EV_SWITCH)
			continue;
		if (is_shifted)
			record->prev_state = unshifted(
				record,
				translator_task(translator, place.tid)->kernel);
		else if (record->prev_state == STATE_TRACED)
			record->prev_state = STATE_IDLE;
	}
}
