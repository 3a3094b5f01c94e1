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
		return STATE_DEAD;
	case 'Z':
		return STATE_ZOMBIE;
	case 'P':
		return STATE_PARKED;
	/* trace-cmd's plugin gives the new bits the old letters. */
	case 'x':
		return parked_or_dead(traits);
	case 'I':
	case 'W':
		traits->new_states = true;
		return STATE_IDLE;
	default:
		return UNKNOWN_8;
	}
}

u8 ftrace_state_of_field(const struct ftrace_field *field,
			 struct kernel_traits *traits)
{
	u64 bits;

	if (ftrace_field_number(field, 10, &bits))
		return state_of_bits(bits, traits);
	return field ? ftrace_state_of_letters(field->text, traits) : UNKNOWN_8;
}
