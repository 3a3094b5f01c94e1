// SPDX-License-Identifier: MIT
/* The viewer's lanes and its tail, against the cycles that a script was given. */
#include "tests/unit/loops/machine.h"
#include "viewer/ui/tails.h"
#include "viewer/ui/window.h"

#define CYCLES 3000
#define COLUMNS 97
#define DEADLINE_NS (400 * NSEC_PER_USEC)

static struct interval scripted[CYCLES];
static struct responses *responses;

static void fini(void)
{
	responses_release(responses);
	machine_fini();
}

TestSuite(responses, .init = machine_init, .fini = fini);

static bool is_late(int cycle)
{
	return cycle % 211 == 7;
}

static void scan_script(void)
{
	struct error err;

	machine_boot("");
	for (int i = 0; i < CYCLES; i++) {
		s64 work_ns = is_late(i) ? DEADLINE_NS + i :
					   20000 + i * 7919 % 200000;

		scripted[i].from_ns = (i + 1) * NSEC_PER_MSEC;
		machine_cycle(scripted[i].from_ns, work_ns);
		scripted[i].to_ns = machine.ns;
	}
	machine_halt();
	cr_assert_eq(model_open(scene.path, false, &scene.model, &err), 0);
	responses = responses_new(scene.model, NULL, DEADLINE_NS);
	while (!responses_work(responses))
		;
	cr_assert_eq(responses->threads.count, 1);
}

static void expect_window(struct window window)
{
	struct response_cell cells[COLUMNS] = {};

	responses_plot(responses, &window, &(struct response_plot){ cells });
	for (int x = 0; x < COLUMNS; x++) {
		s64 worst_ns = 0;

		for (int i = 0; i < CYCLES; i++)
			if (scripted[i].from_ns < window_time(&window, x + 1) &&
			    scripted[i].to_ns > window_time(&window, x))
				worst_ns =
					MAX(worst_ns, interval_ns(scripted[i]));
		if (cells[x].worst_ns != worst_ns ||
		    !!(cells[x].flags & RESPONSE_LATE) !=
			    (worst_ns > DEADLINE_NS))
			cr_assert_fail("column %d of %" PRId64
				       " ns from %" PRId64 " has %" PRId64
				       " ns, not %" PRId64,
				       x, window.cell_ns, window.from_ns,
				       (s64)cells[x].worst_ns, worst_ns);
	}
}

Test(responses, a_column_has_its_worst_cycle_at_every_zoom)
{
	s64 middle_ns, bucket_ns;

	scan_script();
	middle_ns = scripted[7 + 211 * 7].from_ns;
	bucket_ns = responses->grid.cell_ns;
	for (s64 ns = 1; ns < NSEC_PER_SEC; ns += ns / 2 + 1)
		expect_window((struct window){ middle_ns - ns * COLUMNS / 2, ns,
					       COLUMNS });
	for (s64 ns = bucket_ns; ns < 40 * bucket_ns; ns += bucket_ns)
		expect_window((struct window){ (middle_ns - ns * COLUMNS / 2) &
						       -bucket_ns,
					       ns, COLUMNS });
}

Test(responses, steps_visit_each_late_cycle_once_in_either_direction)
{
	scan_script();
	for (int direction = -1; direction <= 1; direction += 2) {
		struct loop_cycle late = {
			.cycle.from_ns = direction > 0 ? 0 : END_OF_TIME
		};
		u32 task = responses->threads.at->loop->info.task;

		for (int i = direction > 0 ? 0 : CYCLES - 1;
		     i >= 0 && i < CYCLES; i += direction) {
			if (!is_late(i))
				continue;
			cr_assert(late_cycles_step(responses,
						   late.cycle.from_ns, task,
						   direction, &late));
			cr_assert_eq(late.cycle.from_ns, scripted[i].from_ns);
		}
		cr_expect(!late_cycles_step(responses, late.cycle.from_ns, task,
					    direction, &late));
	}
}

Test(responses, the_tail_takes_a_step_for_each_incident_and_can_be_left)
{
	struct symbols *symbols;
	struct tails *tails;
	u64 steps = 0, sorted = 0;

	scan_script();
	symbols = symbols_open(model_log(scene.model), NULL);
	tails = tails_new(responses, symbols, true);
	while (!tails_work(tails))
		steps++;
	array_for_each(group, &tails->threads->tail.groups)
		sorted += (*group)->cycles;
	cr_expect_eq(sorted, 15);
	cr_expect_eq(responses->threads.at->late, 15);
	cr_expect_gt(steps, 15);
	tails_free(tails);

	tails = tails_new(responses, symbols, true);
	for (u64 i = 0; i < steps / 2; i++)
		cr_assert(!tails_work(tails));
	tails_free(tails);
	symbols_close(symbols);
}
