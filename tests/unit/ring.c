// SPDX-License-Identifier: MIT
/*
 * The module's ring, under nested writers, drained by rtmond's code from a
 * racing thread, and read back through the log.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "tests/unit/ring_cpu.h"

#include "kmod/ring.c" /* NOLINT(bugprone-suspicious-include) */
#include "rtmond/sources/module_ring.h"
#include "tests/unit/plain_sink.h"
#include "tests/unit/scratch.h"

#define EVENTS 60000
#define DEEPEST NESTING_NMI
#define TASKS 5
#define LONGEST_NAME 200

/* What a writer was told, to compare with what the log says. */
struct truth {
	bool kept;
	u32 tid;
	u64 earliest, latest;
};

static struct {
	struct ring ring;
	struct task_struct tasks[TASKS];
	struct task_struct *current;
	unsigned short seed[3];
	int depth;
	int interrupt_odds;
	u64 clock;
	ARRAY(struct truth) truths;
	u64 switches, lost_switches, nested;
	atomic_bool done;
} cpu;

static __thread bool on_cpu;

static unsigned int pick(unsigned int limit)
{
	return nrand48(cpu.seed) % limit;
}

/* Now and then it leaps past the range of a record's short time. */
static u64 cpu_read_clock(bool counter)
{
	u64 clock;

	maybe_interrupt();
	clock = cpu.clock += pick(500) ? pick(3000) : pick(1U << 26);
	maybe_interrupt();
	return clock;
}

static u64 cpu_task_key(void)
{
	return task_key(cpu.current);
}

static void cpu_describe(struct rec_context *context)
{
	maybe_interrupt();
	context->tid = context->pid = cpu.current->tid;
}

static u8 cpu_nesting(void)
{
	return cpu.depth;
}

/* As the probes do: the quick way if it works, and else the whole way. */
static void *reserve(const struct ring_request *request)
{
	void *record;

	if (pick(4) && ring_try(&cpu.ring, request, &record))
		return record;
	return ring_reserve(&cpu.ring, request);
}

static void write_mark(void)
{
	size_t number = cpu.truths.count,
	       length = pick(8) ? 0 : pick(LONGEST_NAME);
	struct rec_mark *mark;

	*array_push(&cpu.truths) = (struct truth){ .tid = cpu.current->tid,
						   .earliest = cpu.clock };
	mark = reserve(&(struct ring_request){
		.id = EV_MARK, .size = sizeof(*mark) + length });
	cpu.truths.at[number].latest = cpu.clock;
	if (!mark)
		return;
	cpu.truths.at[number].kept = true;
	mark->cpu = 0;
	mark->value = number;
	maybe_interrupt();
	/* Gives the reader its chance at a half-written record. */
	if (!pick(2000))
		sched_yield();
	mark->address = ~number;
	mark->name_size = length;
	memset(mark->name, (char)number, length);
	ring_commit(&cpu.ring);
}

/* A task may also change with no switch recorded, as without the task class. */
static void switch_task(void)
{
	struct task_struct *next = &cpu.tasks[pick(TASKS)];
	struct rec_switch *event;

	if (pick(4)) {
		event = reserve(&(struct ring_request){ .id = EV_SWITCH,
							.size = sizeof(*event),
							.next_task = next });
		cpu.switches++;
		cpu.lost_switches += !event;
		if (event) {
			event->next = next->tid;
			ring_commit(&cpu.ring);
		}
	}
	cpu.current = next;
}

static void maybe_interrupt(void)
{
	if (!on_cpu || cpu.depth == DEEPEST || pick(cpu.interrupt_odds))
		return;
	cpu.depth++;
	cpu.nested++;
	write_mark();
	cpu.depth--;
}

static void *run_cpu(void *unused)
{
	on_cpu = true;
	while (cpu.truths.count < EVENTS) {
		if (pick(5))
			write_mark();
		else
			switch_task();
	}
	cpu.done = true;
	return NULL;
}

struct ring_scene {
	unsigned short seed;
	int interrupt_odds;
	u32 size;
	u32 position; /* where the ring starts */
	u64 drops; /* and how many it has dropped by then */
	bool stalls; /* the reader waits for a loss before each drain */
};

static void set_up(const struct ring_scene *scene, u64 start)
{
	u8 *data = memset(must(malloc(scene->size)), 0xee, scene->size);

	if (cpu.ring.pages)
		free(cpu.ring.pages[0]);
	free(cpu.ring.pages);
	free(cpu.truths.at);
	memset(&cpu, 0, sizeof(cpu));
	cpu.seed[0] = scene->seed;
	cpu.interrupt_odds = scene->interrupt_odds;
	cpu.clock = start;
	for (u32 i = 0; i < TASKS; i++)
		cpu.tasks[i].tid = i;
	cpu.current = cpu.tasks;
	cpu.ring = (struct ring){
		.head = { scene->drops << 32 | scene->position },
		.drops = { scene->drops },
		.tail = scene->position,
		.pages = new_zeroed(u8 *, scene->size / PAGE_SIZE),
		.mask = scene->size - 1,
		.use_counter = true,
	};
	for (u32 at = 0; at < scene->size; at += PAGE_SIZE)
		cpu.ring.pages[at / PAGE_SIZE] = data + at;
	cpu.ring.quick_span = EPOCH_TICKS;
}

static struct rtmon_ring_state record(const struct ring_scene *scene, int fd)
{
	struct rtmon_ring_state state = { .tail = scene->position,
					  .head = scene->position,
					  .dropped = scene->drops };
	struct recording recording = { .clock = RTMON_CLOCK_MONOTONIC };
	struct ring_reader reader = { .size = scene->size,
				      .dropped = scene->drops };
	pthread_t thread;
	bool last;

	recording_begin(&recording, plain_sink(fd));
	set_up(scene, recording.start[RTMON_CLOCK_MONOTONIC]);
	reader.data = cpu.ring.pages[0];
	pthread_create(&thread, NULL, run_cpu, NULL);
	do {
		last = cpu.done;
		ring_poll(&cpu.ring, &state);
		if (last || !scene->stalls || state.dropped != reader.dropped)
			module_ring_drain(&reader, &state, &recording);
	} while (!last);
	pthread_join(thread, NULL);

	cr_assert(state.settled);
	module_ring_report_loss(&reader, 0, state.dropped, cpu.clock,
				&recording);
	recording.sink->ops->finish(recording.sink);
	return state;
}

struct tally {
	u64 marks, switches, dropped, losses;
	u64 last_clock;
};

static void check_mark(const struct log_record *record, u64 clock)
{
	const struct rec_mark *mark = record->data;
	struct truth *truth;

	check(mark->value < cpu.truths.count && mark->address == ~mark->value,
	      "a torn record");
	truth = &cpu.truths.at[mark->value];
	check(truth->kept, "%llu was dropped, or came twice", mark->value);
	truth->kept = false;
	check(record->tid == truth->tid, "%llu is in task %u, not %u",
	      mark->value, record->tid, truth->tid);
	check(truth->earliest <= clock && clock <= truth->latest,
	      "%llu has the wrong time", mark->value);
	for (unsigned int i = 0; i < mark->name_size; i++)
		check(mark->name[i] == (char)mark->value, "a torn name");
}

static struct tally replay(const struct scratch *file)
{
	struct log *log = scratch_open(file);
	struct log_cursor *cursor = log_cursor_new(log);
	u64 start = log_status(log).start_monotonic_ns;
	struct log_record record;
	struct tally tally = {};

	while (log_read(cursor, &record, 1)) {
		const struct rec_dropped *loss = record.data;
		u64 clock = start + record.ns;

		check(clock >= tally.last_clock, "an event inside a loss");
		if (record.id == EV_MARK) {
			check_mark(&record, clock);
			tally.marks++;
		} else if (record.id == EV_DROPPED) {
			tally.dropped += loss->count;
			tally.losses++;
			clock = loss->to_ns;
		} else {
			check(record.id == EV_SWITCH || record.id == EV_CONTEXT,
			      "a stray record %d", record.id);
			tally.switches += record.id == EV_SWITCH;
		}
		tally.last_clock = clock;
	}
	log_cursor_free(cursor);
	log_close(log);
	return tally;
}

static struct tally play(struct ring_scene scene)
{
	struct scratch file = scratch_new();
	struct rtmon_ring_state state = record(&scene, file.fd);
	struct tally tally = replay(&file);

	close(file.fd);
	cr_assert_gt(cpu.nested, 0);
	cr_assert_eq(state.produced, cpu.truths.count + cpu.switches);
	cr_assert_eq(tally.switches, cpu.switches - cpu.lost_switches);
	cr_assert_eq(tally.dropped, state.dropped - scene.drops);
	cr_assert_eq(tally.marks + tally.switches + tally.dropped,
		     state.produced, "seed %d", scene.seed);
	return tally;
}

Test(ring, a_large_one_loses_nothing)
{
	for (unsigned short seed = 1; seed <= 4; seed++)
		cr_assert_eq(
			play((struct ring_scene){ seed, 10 * seed, 8 << 20 })
				.dropped,
			0);
}

Test(ring, kept_plus_dropped_is_produced)
{
	for (unsigned short seed = 11; seed <= 18; seed++) {
		struct ring_scene scene = { seed, seed, RTMON_RING_MIN,
					    .stalls = true };

		cr_assert_gt(play(scene).losses, 0);
	}
}

Test(ring, a_reader_on_the_writers_heels_sees_whole_records)
{
	for (unsigned short seed = 21; seed <= 26; seed++)
		play((struct ring_scene){ seed, 25, RTMON_RING_MIN });
}

Test(ring, positions_and_drop_counts_pass_32_bits)
{
	struct ring_scene scene = {
		31, 20, RTMON_RING_MIN, -8 * RTMON_CHUNK_SIZE, UINT32_MAX, true
	};

	cr_assert_gt(play(scene).dropped, 0);
}

Test(ring, the_breakpoint_on_sigreturn_is_no_nmi)
{
	const struct rec_context *context;

	set_up(&(struct ring_scene){ .size = RTMON_RING_MIN }, 0);
	cpu.depth = NESTING_NMI;
	cr_assert(reserve(&(struct ring_request){ EV_SIGRETURN,
						  sizeof(struct rec_head) }));
	context = ring_at(&cpu.ring, sizeof(struct rec_chunk));
	cr_assert_eq(context->nesting, NESTING_TASK);
}
