// SPDX-License-Identifier: MIT
#include "lib/model/syscalls.h"

#include "lib/model/event.h"

/* Not this machine's headers: the log may be from another kind. */
static const char *const calls_x86_64[] = {
#include "lib/model/syscalls/x86_64.def"
};
static const char *const calls_i386[] = {
#include "lib/model/syscalls/i386.def"
};
static const char *const calls_aarch64[] = {
#include "lib/model/syscalls/aarch64.def"
};
static const char *const calls_arm[] = {
#include "lib/model/syscalls/arm.def"
};

static const struct {
	const char *const *names;
	size_t count;
} tables[] = {
	[ABI_X86_64] = { calls_x86_64, ARRAY_SIZE(calls_x86_64) },
	[ABI_I386] = { calls_i386, ARRAY_SIZE(calls_i386) },
	[ABI_AARCH64] = { calls_aarch64, ARRAY_SIZE(calls_aarch64) },
	[ABI_ARM] = { calls_arm, ARRAY_SIZE(calls_arm) },
};

/* Under ABI_NAMED, a number is a table and a place in it. */
#define NAMED_TABLE_SHIFT 20

u32 syscall_in_table(u32 call)
{
	if (CALL_ABI(call) != ABI_NAMED)
		return call;
	return CALL(CALL_NR(call) >> NAMED_TABLE_SHIFT,
		    call & (BIT(NAMED_TABLE_SHIFT) - 1));
}

const char *syscall_name(u32 call)
{
	call = syscall_in_table(call);
	if (CALL_ABI(call) >= ARRAY_SIZE(tables) ||
	    CALL_NR(call) >= tables[CALL_ABI(call)].count)
		return NULL;
	return tables[CALL_ABI(call)].names[CALL_NR(call)];
}

s32 syscall_number(u8 abi, const char *name)
{
	for (s32 nr = 0; abi < ARRAY_SIZE(tables) && nr < tables[abi].count;
	     nr++)
		if (tables[abi].names[nr] &&
		    !strcmp(tables[abi].names[nr], name))
			return nr;
	for (u8 table = 0; abi == ABI_NAMED && table < ARRAY_SIZE(tables);
	     table++) {
		s32 nr = syscall_number(table, name);

		if (nr >= 0)
			return table << NAMED_TABLE_SHIFT | nr;
	}
	return -1;
}
