// SPDX-License-Identifier: MIT
/* --between across threads, and with several items in flight. */
#include "tests/unit/loops/machine.h"

TestSuite(loop_pairs, .init = machine_init, .fini = machine_fini);

enum { BEGIN = 1, END };

#define ROUNDS 40
#define NO_ROUND (-1)

static void log_event(enum thread_id thread, int id, int qualifier, s64 ns)
{
	machine.ns = ns;
	script_add(scene.script,
		   "%" PRId64 " user%d.%d user id=%d qual=%d,0,0,0", ns,
		   thread == FEEDER ? VICTIM : thread, thread, id, qualifier);
}

/* Each millisecond an item goes from @producer to the victim in 100 us. */
static void hand_over(enum thread_id producer, int modulus, int dropped)
{
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(producer, BEGIN, i % modulus, i * MS);
		if (i != dropped)
			log_event(VICTIM, END, i % modulus, i * MS + 100 * US);
	}
}

/* Three items are in flight, and each takes 2.5 ms. */
static void overlap(enum thread_id producer, int step)
{
	for (int i = 1; i <= ROUNDS + 2; i++) {
		if (i <= ROUNDS)
			log_event(producer, BEGIN, i * step, i * MS);
		if (i > 2)
			log_event(VICTIM, END, (i - 2) * step,
				  i * MS + 500 * US);
	}
}

static void expect_all_took(s64 cycles, s64 ns)
{
	expect_healthy();
	expect_that(RANKED("tid") == VICTIM && RANKED("cycles") == cycles);
	expect_that(ANSWER("median_ns") == ns && RANKED("worst_ns") == ns);
}

Test(loop_pairs, a_cycle_is_the_consumers_in_any_process)
{
	for (enum thread_id producer = FEEDER; producer <= HOG; producer++) {
		machine_boot("");
		overlap(producer, 1);
		machine_ask("--between 1,2");
		expect_all_took(ROUNDS, 2500 * US);
		expect_that(machine.reply.threads.count == 1);
		expect_that(machine_says("cycle",
					 producer == HOG ? "hog" : "feeder"));
	}
}

Test(loop_pairs, one_thread_may_have_items_in_flight)
{
	machine_boot("");
	overlap(VICTIM, 1);
	machine_ask("--between 1,2");
	expect_all_took(ROUNDS, 2500 * US);
}

Test(loop_pairs, one_threads_unrelated_qualifiers_are_ignored)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		if (i == 20)
			log_event(VICTIM, BEGIN, 99, i * MS - 500 * US);
		log_event(VICTIM, BEGIN, i, i * MS);
		log_event(VICTIM, END, i * i % 7, i * MS + 100 * US);
	}
	machine_ask("--between 1,2 --deadline 200us");
	expect_all_took(ROUNDS, 100 * US);
}

Test(loop_pairs, threads_that_each_log_both_stay_apart)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(FEEDER, BEGIN, 0, i * MS);
		log_event(VICTIM, BEGIN, 0, i * MS + 10 * US);
		log_event(VICTIM, END, 0, i * MS + 110 * US);
		log_event(FEEDER, END, 0, i * MS + 400 * US);
	}
	machine_ask("--between 1,2 --thread victim");
	expect_all_took(ROUNDS, 100 * US);
}

Test(loop_pairs, threads_that_count_alike_take_none_of_each_others_items)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(FEEDER, BEGIN, i, i * MS);
		if (i != 20)
			log_event(VICTIM, BEGIN, i, i * MS + 10 * US);
		log_event(VICTIM, END, i, i * MS + 110 * US);
		log_event(FEEDER, END, i, i * MS + 400 * US);
	}
	machine_ask("--between 1,2 --thread victim");
	expect_all_took(ROUNDS - 1, 100 * US);
}

Test(loop_pairs, items_may_end_out_of_order)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(FEEDER, BEGIN, 2 * i, i * MS);
		log_event(FEEDER, BEGIN, 2 * i + 1, i * MS + 100 * US);
		log_event(VICTIM, END, 2 * i + 1, i * MS + 200 * US);
		log_event(VICTIM, END, 2 * i,
			  i * MS + (i == 9 ? 900 : 300) * US);
	}
	machine_ask("--between 1,2 --deadline 350us");
	expect_late_at(9 * MS);
	expect_that(RANKED("missed") == 1 && RANKED("worst_ns") == 900 * US);
}

Test(loop_pairs, a_dropped_item_is_a_miss_of_unknown_cause)
{
	machine_boot("");
	hand_over(FEEDER, 1000, 10);
	machine_ask("--between 1,2 --deadline 5ms");
	expect_late_at(10 * MS);
	expect_that(RANKED("missed") == 1 && RANKED("cycles") == ROUNDS);
	expect_that(machine_says("reason", "dropped_item"));
}

Test(loop_pairs, a_wrapping_id_hides_no_dropped_item)
{
	machine_boot("");
	hand_over(FEEDER, 4, NO_ROUND);
	machine_ask("--between 1,2");
	expect_all_took(ROUNDS, 100 * US);

	machine_boot("");
	hand_over(FEEDER, 4, 10);
	machine_ask("--between 1,2 --deadline 5ms");
	expect_that(ANSWER("unusual") == JSON_NULL && RANKED("missed") <= 0);
	expect_that(RANKED("worst_ns") == 4 * MS);
}

Test(loop_pairs, one_qualifier_for_all_gives_no_all_clear)
{
	machine_boot("");
	overlap(FEEDER, 0);
	machine_ask("--between 1,2 --deadline 2ms");
	expect_that(ANSWER("unusual") == JSON_NULL);
	expect_that(machine_says("notes", "a first qualifier of its own"));
}

Test(loop_pairs, an_end_without_a_beginning_is_a_doubt_unless_it_is_early)
{
	machine_boot("");
	log_event(VICTIM, END, 0, 500 * US);
	hand_over(FEEDER, 1000, NO_ROUND);
	machine_ask("--between 1,2");
	expect_all_took(ROUNDS, 100 * US);

	machine_boot("");
	hand_over(FEEDER, 1000, NO_ROUND);
	log_event(VICTIM, END, 77, 41 * MS);
	machine_ask("--between 1,2");
	expect_that(ANSWER("unusual") == JSON_NULL);
}

Test(loop_pairs, an_end_in_a_loss_is_no_miss_and_no_all_clear)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(HOG, BEGIN, i, i * MS);
		if (i == 10)
			script_add(
				scene.script,
				"10.05ms user10.10 dropped count=5 to_ns=15.1ms");
		if (i < 10 || i >= 15)
			log_event(VICTIM, END, i, i * MS + 100 * US);
	}
	machine_ask("--between 1,2 --deadline 200us");
	expect_that(ANSWER("unusual") == JSON_NULL && RANKED("missed") <= 0);
}

Test(loop_pairs, a_producers_loss_is_the_consumers_doubt)
{
	machine_boot("");
	hand_over(HOG, 1000, NO_ROUND);
	script_add(scene.script,
		   "40.1ms user12.12 dropped count=5 to_ns=40.1ms");
	machine_ask("--between 1,2");
	expect_that(ANSWER("unusual") == JSON_NULL);
}

Test(loop_pairs, each_subscriber_has_a_cycle_for_each_item)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(HOG, BEGIN, i, i * MS);
		log_event(RIVAL, END, i, i * MS + 50 * US);
		log_event(VICTIM, END, i, i * MS + 100 * US);
	}
	machine_ask("--between 1,2 --thread victim");
	expect_all_took(ROUNDS, 100 * US);
}

Test(loop_pairs, a_producer_in_the_same_process_comes_first)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(HOG, BEGIN, i, i * MS);
		log_event(FEEDER, BEGIN, i, i * MS + 10 * US);
		log_event(VICTIM, END, i, i * MS + 110 * US);
		log_event(RIVAL, END, i, i * MS + 400 * US);
	}
	machine_ask("--between 1,2 --thread victim");
	expect_all_took(ROUNDS, 100 * US);
}

Test(loop_pairs, two_like_producers_of_one_id_give_no_all_clear)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		log_event(HOG, BEGIN, i, i * MS);
		log_event(RIVAL, BEGIN, i, i * MS + 10 * US);
		log_event(VICTIM, END, i, i * MS + 100 * US);
		log_event(VICTIM, END, i, i * MS + 110 * US);
	}
	machine_ask("--between 1,2");
	expect_that(ANSWER("unusual") == JSON_NULL);
	expect_that(RANKED("cycles") == 2 * ROUNDS);
}

Test(loop_pairs, an_item_that_is_forgotten_still_counts)
{
	machine_boot("");
	for (int i = 1; i <= 70000; i++) {
		log_event(FEEDER, BEGIN, i, i * 10 * US);
		if (i != 10)
			log_event(VICTIM, END, i, (i * 10 + 5) * US);
	}
	machine_ask("--between 1,2 --deadline 1ms");
	expect_late_at(100 * US);
	expect_that(RANKED("missed") == 1 && RANKED("cycles") == 70000);
}

Test(loop_pairs, the_time_before_a_wakeup_is_the_producers)
{
	machine_boot("");
	for (int i = 1; i <= ROUNDS; i++) {
		machine_wake_by(FEEDER, LOCAL_TIMER, i * MS);
		machine_run(FEEDER, 10 * US);
		log_event(FEEDER, BEGIN, i, machine.ns);
		if (i == 20)
			machine_preempt(HOG, 600 * US);
		machine.ns += 20 * US;
		machine_wake(VICTIM);
		machine_switch("sleeping", VICTIM, 30 * US);
		log_event(VICTIM, END, i, machine.ns);
		machine_sleep(POLL);
	}
	machine_ask("--between 1,2");
	expect_late_at(20 * MS + 12 * US);
	expect_cause("waiting");
	expect_that(machine_says("culprit", "hog"));
}
