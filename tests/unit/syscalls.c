// SPDX-License-Identifier: MIT
/* The tables of system calls. */
#include <criterion/criterion.h>

#include "lib/model/event.h"
#include "lib/model/syscalls.h"

static void expect_call(u8 abi, s32 nr, const char *name)
{
	s32 named = syscall_number(ABI_NAMED, name);

	cr_expect_str_eq(syscall_name(CALL(abi, nr)) ?: "", name);
	cr_expect_eq(syscall_number(abi, name), nr, "%s in ABI %u", name, abi);
	cr_expect_str_eq(syscall_name(CALL(ABI_NAMED, named)) ?: "", name);
}

Test(syscalls, each_abi_has_its_own_numbers)
{
	expect_call(ABI_X86_64, 0, "read");
	expect_call(ABI_I386, 3, "read");
	expect_call(ABI_AARCH64, 63, "read");
	expect_call(ABI_ARM, 3, "read");
	expect_call(ABI_X86_64, 336, "uprobe");
	expect_call(ABI_ARM, 341, "arm_sync_file_range");
}

Test(syscalls, recent_calls_are_named_in_each_abi)
{
	static const u8 abis[] = { ABI_X86_64, ABI_I386, ABI_AARCH64, ABI_ARM };

	for (size_t i = 0; i < ARRAY_SIZE(abis); i++) {
		expect_call(abis[i], 463, "setxattrat");
		expect_call(abis[i], 471, "rseq_slice_yield");
		expect_call(abis[i], 472, "fchroot");
	}
}

Test(syscalls, unassigned_numbers_have_no_name)
{
	cr_expect_null(syscall_name(CALL(ABI_X86_64, 400)));
	cr_expect_null(syscall_name(CALL(ABI_X86_64, 100000)));
	cr_expect_eq(syscall_number(ABI_AARCH64, "uprobe"), -1);
}
