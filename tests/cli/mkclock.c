// SPDX-License-Identifier: MIT
/*
 * mkclock LOG [SETTING=NUMBER]...: writes three seconds as rtmond would, by a cycle
 * counter that the settings make wrong.  Times are in microseconds.
 *
 * Each millisecond, "loop" runs for 20 us on CPU 0, in a span.  It then wakes "peer",
 * which runs for 10 us on CPU 1.  "rover" runs on CPU 0 and at once on CPU 1.
 * rtmond is on CPU 0, and flushes every 200 ms.
 */
#include <err.h>
#include <fcntl.h>

#include "lib/log/anomaly.h"
#include "lib/log/writer.h"

#define START_NS (1000 * NSEC_PER_SEC)
#define TICKS_PER_NS 3
#define PERIOD_US 1000
#define FLUSH_US 200000
#define LENGTH_US 3000000
#define TICK_LABEL 1

enum { LOOP = 10, PEER, ROVER };
enum { USER_RUN = 2, RUNS };

/* From @from until @to, the counters of the CPUs in the mask are @by ahead. */
static long from, to = 2 * LENGTH_US, by, cpus = 3;
/* Meanwhile, CLOCK_MONOTONIC gains @slew ppm; and CLOCK_BOOTTIME gains @asleep. */
static long slew, asleep;
/* rtmond notes a slew of this size, in the flush that has the time @noted_at. */
static long noted, noted_at;
/* The cycle at @late really takes @length. */
static long late = -1, length;
static long peer = 1, rover;
/*
 * Each CPU has a tick every @tick, and that of CPU 1 is @skew later before @from.
 * The ticks from @from to @to are really @stall late, and an NMI of length @nmi
 * comes between their probe's readings of the two clocks.
 */
static long tick, skew, stall, nmi;

static const struct {
	const char *name;
	long *value;
} settings[] = {
	{ "from=", &from },   { "to=", &to },
	{ "by=", &by },	      { "cpus=", &cpus },
	{ "slew=", &slew },   { "asleep=", &asleep },
	{ "late=", &late },   { "length=", &length },
	{ "peer=", &peer },   { "rover=", &rover },
	{ "tick=", &tick },   { "skew=", &skew },
	{ "stall=", &stall }, { "nmi=", &nmi },
	{ "noted=", &noted }, { "noted_at=", &noted_at },
};

static struct log_writer *writer;
static struct run_builder runs[RUNS];

static u64 counter_at(int cpu, long us)
{
	bool is_wrong = cpus >> cpu & 1 && us >= from && us < to;

	return (START_NS + (us + is_wrong * by) * NSEC_PER_USEC) * TICKS_PER_NS;
}

static u64 monotonic_at(long us)
{
	long slewed_us = MAX(MIN(us, to) - from, 0);

	return START_NS + us * NSEC_PER_USEC + slewed_us * slew / 1000;
}

static void sync_at(long us, long horizon_us)
{
	u64 now = monotonic_at(us);
	u64 boottime = now + (us >= from) * asleep * NSEC_PER_USEC;

	log_write_sync(writer, &(struct rec_sync){
				       .counter = counter_at(0, us),
				       .monotonic = now,
				       .boottime = boottime,
				       .realtime = boottime,
				       .horizon = monotonic_at(horizon_us) });
}

static void *add(int cpu, u8 id, long us)
{
	return run_add(&runs[cpu], id, counter_at(cpu, us));
}

static void wake(int cpu, long us, u32 tid, int target_cpu, u8 nesting)
{
	struct rec_waking *waking = add(cpu, EV_WAKING, us);

	waking->target = tid;
	waking->prio = RECORD_PRIO(80);
	waking->target_cpu = target_cpu;
	waking->by = nesting;
}

static void switch_to(int cpu, long us, u32 tid, u8 prev_state)
{
	struct rec_switch *event = add(cpu, EV_SWITCH, us);

	event->next = tid;
	event->prev_state = prev_state;
	event->prev_prio = event->next_prio = RECORD_PRIO(80);
	event->next_policy = POLICY_FIFO;
}

static void run_loop(long us, long length_us)
{
	wake(0, us, LOOP, 0, NESTING_HARDIRQ);
	switch_to(0, us + 2, LOOP, STATE_RUNNABLE);
	run_add_tail(&runs[USER_RUN], EV_SPAN_BEGIN, counter_at(0, us + 3),
		     "step", 4);
	run_add(&runs[USER_RUN], EV_SPAN_END,
		counter_at(0, us + length_us - 3));
	us += length_us;
	if (peer) {
		wake(0, us - 1, PEER, 1, NESTING_TASK);
		switch_to(1, us + 2, PEER, STATE_RUNNABLE);
		switch_to(1, us + 12, 0, STATE_SLEEPING);
	}
	switch_to(0, us, 0, STATE_SLEEPING);
}

static void run_rover(long us)
{
	switch_to(0, us, ROVER, STATE_RUNNABLE);
	switch_to(0, us + 200, 0, STATE_PREEMPTED);
	switch_to(1, us + 205, ROVER, STATE_RUNNABLE);
	switch_to(1, us + 210, 0, STATE_PREEMPTED);
}

static void run_ticks(long us)
{
	bool is_late = us >= from && us < to;
	long late_us = is_late * stall;

	for (int cpu = 0; cpu < USER_RUN; cpu++) {
		struct rec_timer *timer =
			add(cpu, EV_TIMER,
			    us + late_us + (cpu && us < from) * skew);

		timer->function = TICK_LABEL;
		timer->late_ns = (late_us + is_late * nmi) * NSEC_PER_USEC;
	}
}

static void note_slew(long us)
{
	struct origin origin = { ORIGIN_DAEMON, RTMON_CLOCK_MONOTONIC, NO_CPU,
				 NO_TID, NO_TID };
	struct anomaly anomaly = { (s64)monotonic_at(us - FLUSH_US + 20),
				   (s64)monotonic_at(us),
				   noted * NSEC_PER_USEC,
				   1,
				   NO_TID,
				   NO_CPU,
				   ANOMALY_SLEW };
	struct run_builder notes = {};
	struct run run;

	anomaly_to_note(&anomaly, run_add(&notes, EV_CLOCK_ANOMALY,
					  monotonic_at(us) - 1));
	run = run_built(&notes);
	log_write_run(writer, &origin, &run);
	run_free(&notes);
}

static void flush(long us)
{
	sync_at(us, MAX(us - FLUSH_US - 10, 0));
	if (noted && noted_at / FLUSH_US + 1 == us / FLUSH_US)
		note_slew(us);
	for (int i = 0; i < RUNS; i++) {
		struct origin origin = { ORIGIN_CPU, RTMON_CLOCK_COUNTER, i,
					 NO_TID, 0 };
		struct run run = run_built(&runs[i]);

		if (i == USER_RUN)
			origin = (struct origin){ ORIGIN_USER,
						  RTMON_CLOCK_COUNTER, NO_CPU,
						  LOOP, LOOP };
		log_write_run(writer, &origin, &run);
		run_clear(&runs[i]);
	}
	sync_at(us + 20, us - 10);
}

static void write_names(void)
{
	static const char *const names[] = { "loop", "peer", "rover" };
	static const char handler[] = "tick_sched_timer";
	struct run_builder notes = {};
	struct rec_label *label = run_add_tail(&notes, EV_LABEL, START_NS,
					       handler, strlen(handler));

	label->label = TICK_LABEL;
	label->kind = LABEL_FUNCTION;
	for (u32 i = 0; i < ARRAY_SIZE(names); i++) {
		struct rec_task *task = run_add(&notes, EV_TASK, START_NS);

		task->tid = task->pid = task->ns_tid = LOOP + i;
		task->state = STATE_SLEEPING;
		memcpy(task->comm, names[i], strlen(names[i]));
	}
	log_write_notes(writer, RTMON_CLOCK_MONOTONIC, &notes, 0);
	run_free(&notes);
}

static void take_setting(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		size_t size = strlen(settings[i].name);

		if (!strncmp(word, settings[i].name, size)) {
			*settings[i].value = strtol(word + size, NULL, 10);
			return;
		}
	}
	errx(EXIT_USAGE, "there is no setting %s", word);
}

int main(int argc, char **argv)
{
	static const struct log_fact facts[] = { { "cpus", "0-1" },
						 { "classes", "task,user" },
						 { "boot", "1" },
						 {} };
	int fd = argc > 1 ? creat(argv[1], 0666) : -1;

	if (fd < 0)
		errx(EXIT_USAGE, "usage: mkclock LOG [SETTING=NUMBER]...");
	for (int i = 2; i < argc; i++)
		take_setting(argv[i]);
	writer = log_writer_new(fd, facts, false);
	sync_at(0, 0);
	write_names();
	for (long us = 0, busy_until = 0; us < LENGTH_US; us += PERIOD_US) {
		if (tick && us % tick == 0)
			run_ticks(us + 100);
		if (us >= busy_until) {
			busy_until = us + (us == late ? length : 20);
			run_loop(us + 400, busy_until - us);
		}
		if (rover)
			run_rover(us + 500);
		if ((us + PERIOD_US) % FLUSH_US == 0)
			flush(us + PERIOD_US);
	}
	log_write_end(writer);
	return !!log_writer_error(writer);
}
