// SPDX-License-Identifier: MIT
#include <criterion/criterion.h>

#include "viewer/symbols/objects.h"
#include "viewer/symbols/address_spaces.h"

static struct address_spaces spaces;
static struct object files[3];

static void finish(void)
{
	address_spaces_free(&spaces);
}

TestSuite(spaces, .fini = finish);

static void map(u32 pid, s64 ns, int file)
{
	address_spaces_map(&spaces, pid, ns,
			   &(struct region){ 0x1000, 0x1000, 0, &files[file] });
}

static long file_at(u32 pid, s64 ns)
{
	const struct region *region =
		address_spaces_find(&spaces, pid, ns, 0x1fff);

	return region ? region->object - files : -1;
}

Test(address_spaces, an_address_is_reused_and_notes_come_in_any_order)
{
	map(1, 30, 2);
	map(1, 10, 0);
	map(1, 20, 1);
	cr_expect_eq(file_at(1, 19), 0);
	cr_expect_eq(file_at(1, 20), 1);
	cr_expect_eq(file_at(1, 99), 2);
	cr_expect_null(address_spaces_find(&spaces, 1, 99, 0x2000));
	cr_expect_null(address_spaces_find(&spaces, 1, 99, 0xfff));
	cr_expect_eq(file_at(2, 99), -1);
}

Test(address_spaces, a_late_note_holds_for_earlier_times_but_not_across_an_exec)
{
	address_spaces_begin(&spaces, 1, 10, NO_TID);
	map(1, 20, 0);
	address_spaces_begin(&spaces, 1, 30, NO_TID);
	cr_expect_eq(file_at(1, 9), -1);
	cr_expect_eq(file_at(1, 11), 0);
	cr_expect_eq(file_at(1, 31), -1);
}

Test(address_spaces, a_child_has_what_its_parent_had_at_the_fork)
{
	map(1, 10, 0);
	address_spaces_begin(&spaces, 2, 20, 1);
	map(1, 25, 1);
	address_spaces_begin(&spaces, 3, 30, 2);
	map(2, 40, 2);
	cr_expect_eq(file_at(2, 35), 0);
	cr_expect_eq(file_at(2, 45), 2);
	cr_expect_eq(file_at(3, 45), 0);
}

Test(address_spaces, a_reused_pid_is_another_process)
{
	map(1, 0, 0);
	map(2, 0, 1);
	address_spaces_begin(&spaces, 2, 20, 1);
	cr_expect_eq(file_at(2, 10), 1);
	cr_expect_eq(file_at(2, 30), 0);
}

Test(address_spaces, nothing_holds_across_missed_changes)
{
	map(1, 0, 0);
	map(2, 0, 0);
	address_spaces_forget(&spaces, 10, 20);
	map(2, 22, 1);
	map(3, 22, 1);
	cr_expect_eq(file_at(1, 5), 0);
	cr_expect_eq(file_at(1, 15), -1);
	cr_expect_eq(file_at(1, 25), -1);
	cr_expect_eq(file_at(2, 21), 1);
	cr_expect_eq(file_at(3, 5), -1);
}

Test(address_spaces, a_cycle_of_parents_ends)
{
	address_spaces_begin(&spaces, 1, 10, 2);
	address_spaces_begin(&spaces, 2, 10, 1);
	cr_expect_eq(file_at(1, 20), -1);
}
