// SPDX-License-Identifier: MIT
/*
 * Checks the module's ring under a memory as weak as Arm's, which emulation on
 * x86 never shows.  The ring's own source runs here, in two steps.
 *
 * First its writers run, once for each place where one can interrupt another.
 * Each smp_wmb() starts an era, and every store is noted with its era.
 *
 * Then ring_poll() runs, once for each mix of those stores that its loads could
 * see.  A load may give any value of its word, however stale, but for one rule:
 * after a store has been seen and an smp_rmb() has followed, all stores of
 * earlier eras are seen too.  Records count as seen only by that rule.
 */
#include <criterion/criterion.h>
#include <rtmon/abi.h>

#include "lib/base/alloc.h"

#define RTMON_CPU_H
#define PAGE_SIZE RTMON_CHUNK_SIZE
#define RING_SIZE (2 * RTMON_CHUNK_SIZE)
#define MOST_ERAS 16
#define MOST_LOADS 4
#define UNWRITTEN 0xee

struct task_struct {
	u32 tid;
};

typedef struct {
	u64 value;
} local64_t;

static void step(void);
static void write_barrier(const char *function);
static void read_barrier(void);
static u64 load(const local64_t *word);
static void store(local64_t *word, u64 value);

#define barrier() step()
#define smp_wmb() write_barrier(__func__)
#define smp_rmb() read_barrier()
#define smp_load_acquire(from) (*(from))
#define smp_store_release(to, value) (*(to) = (value))
#define WRITE_ONCE(to, value) (step(), (to) = (value))
#define READ_ONCE(from) (from)
#define data_race(from) (from)
/* A later try knows more, so the first is the one that could go wrong. */
#define cpu_relax() return
#define local64_read(word) load(word)
#define local64_inc(word) (step(), store(word, (word)->value + 1))
#define local64_dec(word) (step(), store(word, (word)->value - 1))
#define cpu_read_clock(counter) 1
#define task_key(task) ((task)->tid)
#define cpu_task_key() 1U
#define cpu_describe(context) memset(&(context)->tid, 0, sizeof((context)->tid))

static u8 cpu_nesting(void)
{
	return NESTING_TASK;
}

static u64 local64_cmpxchg(local64_t *word, u64 old, u64 new)
{
	u64 found = (step(), word->value);

	if (found == old)
		store(word, new);
	return found;
}

#define ring_reserve weak_ring_reserve
#define ring_poll weak_ring_poll
#include "kmod/ring.c" /* NOLINT(bugprone-suspicious-include) */

/* The barrier that a run goes without. */
enum omission { NONE, ENTER_WMB, COMMIT_WMB, FIRST_RMB, SECOND_RMB };

struct noted_store {
	const local64_t *word;
	u64 value;
	int era;
};

static enum omission omitted;
static struct ring ring;
static u8 data[RING_SIZE];
static u8 *pages[] = { data, data + PAGE_SIZE };

static struct {
	int steps_to_interrupt;
	int era;
	ARRAY(struct noted_store) stores;
	u8 before_era[MOST_ERAS][RING_SIZE];
} writer;

static struct {
	bool running;
	size_t choices[MOST_LOADS]; /* how many stores each load skips past */
	size_t ranges[MOST_LOADS];
	int loads;
	int barriers;
	int era_seen;
	int era_ordered; /* all earlier eras are seen */
} reader;

static void write_event(void)
{
	struct ring_request request = { EV_USER, sizeof(struct rec_user) };
	void *record;

	if (!ring_try(&ring, &request, &record))
		record = ring_reserve(&ring, &request);
	if (!record)
		return;
	step();
	memset(record + sizeof(struct rec_head), 0,
	       request.size - sizeof(struct rec_head));
	ring_commit(&ring);
}

static void step(void)
{
	if (!reader.running && !writer.steps_to_interrupt--)
		write_event();
}

static void write_barrier(const char *function)
{
	step();
	if (omitted ==
	    (strcmp(function, "ring_enter") ? COMMIT_WMB : ENTER_WMB))
		return;
	cr_assert_lt(++writer.era, MOST_ERAS);
	memcpy(writer.before_era[writer.era], data, RING_SIZE);
}

static void store(local64_t *word, u64 value)
{
	word->value = value;
	*array_push(&writer.stores) =
		(struct noted_store){ word, value, writer.era };
}

static void read_barrier(void)
{
	if (omitted != FIRST_RMB + reader.barriers++)
		reader.era_ordered = reader.era_seen;
}

static u64 load(const local64_t *word)
{
	const struct noted_store *options[4 * MOST_ERAS], *chosen;
	size_t count = 0;

	if (!reader.running)
		return word->value;
	array_for_each(noted, &writer.stores) {
		if (noted->word != word)
			continue;
		if (noted->era < reader.era_ordered)
			count = 0;
		options[count++] = noted;
	}
	cr_assert(count && reader.loads < MOST_LOADS);
	reader.ranges[reader.loads] = count;
	chosen = options[reader.choices[reader.loads++]];
	reader.era_seen = MAX(reader.era_seen, chosen->era);
	return chosen->value;
}

/* Returns false if no step was left for the interrupt to come at. */
static bool run_writers(u32 position, int interrupt_at)
{
	local64_t *words[] = { &ring.head, &ring.entered, &ring.left,
			       &ring.drops };

	memset(data, UNWRITTEN, RING_SIZE);
	ring = (struct ring){ .head = { position },
			      .task = cpu_task_key(),
			      .pages = pages,
			      .mask = RING_SIZE - 1,
			      .quick_span = EPOCH_TICKS };
	writer.stores.count = 0;
	writer.era = -1;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		store(words[i], words[i]->value);
	memcpy(writer.before_era[++writer.era], data, RING_SIZE);
	writer.steps_to_interrupt = interrupt_at;
	write_event();
	write_event();
	return writer.steps_to_interrupt < 0;
}

static u64 count_events(u32 from, u32 to)
{
	u64 events = 0;

	while (from < to) {
		u8 id = data[from];

		events += id == EV_USER;
		from += id == EV_USER  ? sizeof(struct rec_user) :
			id == EV_CHUNK ? OPENING_SIZE :
					 1;
	}
	return events;
}

/* Whether all up to the head is whole, and accounts for what was produced. */
static bool poll_is_right(u32 position, u64 *settled)
{
	struct rtmon_ring_state state = {};

	reader.loads = reader.barriers = reader.era_seen = reader.era_ordered =
		0;
	ring_poll(&ring, &state);
	if (!state.settled)
		return true;
	++*settled;
	return !memcmp(writer.before_era[reader.era_ordered] + position,
		       data + position, state.head - position) &&
	       count_events(position, state.head) + state.dropped ==
		       state.produced;
}

static bool next_choices(void)
{
	for (int i = reader.loads; i--;) {
		if (++reader.choices[i] < reader.ranges[i])
			return true;
		reader.choices[i] = 0;
	}
	return false;
}

/* Returns how many of all the executions gave the reader something wrong. */
static u64 explore(enum omission omission)
{
	const u32 last_fit = sizeof(struct rec_user) + 1;
	/* Within a chunk, across the end of one, and into a full ring. */
	const u32 positions[] = { OPENING_SIZE, RTMON_CHUNK_SIZE - last_fit,
				  RING_SIZE - last_fit };
	u64 wrong = 0, settled = 0;

	omitted = omission;
	for (size_t i = 0; i < ARRAY_SIZE(positions); i++) {
		for (int at = 0; run_writers(positions[i], at); at++) {
			reader.running = true;
			do
				wrong += !poll_is_right(positions[i], &settled);
			while (next_choices());
			reader.running = false;
		}
	}
	cr_assert_gt(settled, 100);
	return wrong;
}

Test(ring_order, no_execution_shows_the_reader_a_torn_record)
{
	cr_assert_eq(explore(NONE), 0);
}

/* This shows that the check can fail, and that no barrier is there for nothing. */
Test(ring_order, each_barrier_is_needed)
{
	for (enum omission each = ENTER_WMB; each <= SECOND_RMB; each++)
		cr_expect_gt(explore(each), 0, "barrier %d", each);
}
