// SPDX-License-Identifier: MIT
/* The store gives back the cycles that it was given. */
#include <criterion/criterion.h>

#include "lib/cycles/cycle_store.h"
#include "tests/unit/chaos.h"

/* These are more than the store keeps in memory. */
#define CYCLES 100000

struct reading {
	struct interval time;
	u64 next;
	u64 count;
};

/* Any byte of a cycle may be set, so that a new member is covered too. */
static struct cycle cycle_numbered(u64 number)
{
	struct chaos chaos = { number + 1 };
	struct cycle cycle;
	u8 *bytes = memset(&cycle, 0, sizeof(cycle));

	for (u64 count = chaos_below(&chaos, 20); count; count--)
		bytes[chaos_below(&chaos, sizeof(cycle))] = 1;
	cycle.from_ns = (s64)(number * 1000 + chaos_below(&chaos, 5000));
	cycle.started_ns = cycle.from_ns + (s64)chaos_below(&chaos, 100);
	cycle.to_ns = cycle.started_ns + (s64)chaos_below(&chaos, 3000);
	cycle.latest_ns = number % 7 ? cycle.to_ns : INT64_MAX / 2;
	return cycle;
}

static struct cycle_store *fill(void)
{
	struct cycle_store *store = cycle_store_new();

	for (u64 number = 0; number < CYCLES; number++) {
		struct loop_info loop = { number * number % 200, number % 3 };
		struct cycle cycle = cycle_numbered(number);

		cycle_store_add(store, &loop, &cycle);
	}
	return store;
}

static bool meets(struct cycle cycle, struct interval time)
{
	return cycle.to_ns >= time.from_ns && cycle.from_ns <= time.to_ns;
}

static void compare(void *arg, u32 loop, u32 restarts,
		    const struct cycle *cycle)
{
	struct reading *reading = arg;
	struct cycle given;
	u64 number;

	do {
		number = reading->next++;
		given = cycle_numbered(number);
	} while (number < CYCLES && !meets(given, reading->time));
	if (loop == number * number % 200 && restarts == number % 3 &&
	    !memcmp(cycle, &given, offsetof(struct cycle, is_flagless)))
		reading->count++;
}

Test(cycle_store, gives_back_each_cycle_that_meets_a_time)
{
	static const struct interval times[] = { { 0, INT64_MAX },
						 { 3000000, 3000000 },
						 { 80000000, 90000000 } };
	struct cycle_store *store = fill();
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		struct reading reading = { times[i] };
		u64 wanted = 0;

		for (u64 number = 0; number < CYCLES; number++)
			wanted += meets(cycle_numbered(number), times[i]);
		cr_assert_eq(cycle_store_read(store, times[i], compare,
					      &reading, &err),
			     0);
		cr_expect(wanted && reading.count == wanted);
	}
	cycle_store_free(store);
}

Test(cycle_store, fails_to_read_what_it_could_not_keep)
{
	struct reading reading = { { 0, INT64_MAX } };
	struct cycle_store *store;
	struct error err;

	setenv("TMPDIR", "/nonexistent", 1);
	store = fill();
	cr_expect_lt(cycle_store_read(store, reading.time, compare, &reading,
				      &err),
		     0);
	cr_expect(strstr(err.text, "/nonexistent"), "%s", err.text);
	cr_expect_eq(reading.next, 0);
	cycle_store_free(store);
}
