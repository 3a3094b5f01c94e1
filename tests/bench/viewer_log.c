// SPDX-License-Identifier: MIT
/*
 * bench-log LOG EVENTS CPUS TASKS [loops]: writes the log of a made-up machine with
 * the real writer, laid out as the module and rtmond would.  The machine is merely
 * busy, or else runs real-time loops.
 */
#include "tests/bench/viewer_log.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>

#define START_NS (1000 * NSEC_PER_SEC)
#define TICKS_PER_NS 3
#define FLUSH_NS (100 * NSEC_PER_MSEC)
#define RING_CHUNK_SIZE 4096
#define THREADS_PER_PROCESS 8

static struct log_writer *writer;
static struct run_builder user_run;
static u32 tasks_per_cpu;
static u64 all_events;
static bool has_loops;

u32 below(u32 limit)
{
	static u64 state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return (state >> 32) * limit >> 32;
}

static u64 clock_at(s64 ns)
{
	return (START_NS + ns) * TICKS_PER_NS;
}

static u32 pid_of(u32 tid)
{
	return tid < FIRST_TID ? tid : tid - tid % THREADS_PER_PROCESS;
}

static bool is_realtime(u32 tid)
{
	return tid && tid < FIRST_TID;
}

static u8 prio_of(u32 tid)
{
	if (!is_realtime(tid))
		return RECORD_PRIO(120);
	return RECORD_PRIO(tid == RIVAL_TID ? 9 : 19);
}

static void name(char comm[RECORD_COMM_SIZE], u32 tid)
{
	snprintf(comm, RECORD_COMM_SIZE, "%s-%u",
		 is_realtime(tid) ? "rt" : "worker", tid % 100000);
}

static void write_run(struct origin origin, struct run_builder *builder)
{
	struct run run = run_built(builder);

	log_write_run(writer, &origin, &run);
	run_clear(builder);
}

static void write_sync(s64 ns, s64 horizon_ns)
{
	log_write_sync(writer,
		       &(struct rec_sync){ .counter = clock_at(ns),
					   .monotonic = START_NS + ns,
					   .horizon = START_NS + horizon_ns });
}

static void open_chunk(struct cpu *cpu)
{
	struct rec_context *context;
	struct rec_chunk *chunk;

	if (cpu->run.bytes.count >= RUN_SIZE_TARGET - RING_CHUNK_SIZE)
		write_run(cpu->origin, &cpu->run);
	cpu->chunk_end = cpu->run.bytes.count + RING_CHUNK_SIZE - 64;
	chunk = run_add(&cpu->run, EV_CHUNK, clock_at(cpu->ns));
	chunk->clock = clock_at(cpu->ns);
	context = run_add(&cpu->run, EV_CONTEXT, clock_at(cpu->ns));
	context->tid = cpu->tid;
	context->pid = pid_of(cpu->tid);
	name(context->comm, cpu->tid);
}

void *add_tail(struct cpu *cpu, u8 id, u32 mean_delay_ns, const void *tail,
	       size_t size)
{
	cpu->ns += mean_delay_ns / 2 + below(mean_delay_ns);
	if (!cpu->run.bytes.count || cpu->run.bytes.count >= cpu->chunk_end)
		open_chunk(cpu);
	cpu->events++;
	all_events++;
	return run_add_tail(&cpu->run, id, clock_at(cpu->ns), tail, size);
}

void *add(struct cpu *cpu, u8 id, u32 mean_delay_ns)
{
	static const u64 args[2] = { 3, 0x7ffd12345678 };

	return add_tail(cpu, id, mean_delay_ns, args,
			id == EV_SYSCALL_BEGIN ? sizeof(args) : 0);
}

void interrupt(struct cpu *cpu, u8 id, u16 label, u32 delay_ns)
{
	((struct rec_intrentry *)add(cpu, id, delay_ns))->name = label;
}

static void fill_waking(struct rec_waking *waking, const struct cpu *cpu,
			u32 tid, u8 by)
{
	waking->target = tid;
	waking->prio = prio_of(tid);
	waking->target_cpu = cpu->origin.cpu;
	waking->by = by;
}

void wake_task(struct cpu *cpu, u32 tid, u8 by)
{
	fill_waking(add(cpu, EV_WAKING, 1000), cpu, tid, by);
}

u32 wake(struct cpu *cpu, u8 by)
{
	struct rec_waking *waking = add(cpu, EV_WAKING, 2000);
	u32 tid;

	do
		tid = FIRST_TID + cpu->first_task + below(tasks_per_cpu);
	while (tid == cpu->tid);
	fill_waking(waking, cpu, tid, by);
	return tid;
}

void switch_to(struct cpu *cpu, u32 tid)
{
	struct rec_switch *record = add(cpu, EV_SWITCH, 3000);

	record->next = tid;
	record->prev_prio = prio_of(cpu->tid);
	record->next_prio = prio_of(tid);
	record->next_policy = is_realtime(tid) ? POLICY_FIFO : POLICY_OTHER;
	record->prev_state = cpu->tid && record->prev_prio <=
						     record->next_prio ?
				     STATE_SLEEPING :
				     STATE_RUNNABLE;
	cpu->tid = tid;
}

void tick(struct cpu *cpu)
{
	interrupt(cpu, EV_TICK, TICK_LABEL, 5000);
	((struct rec_timer *)add(cpu, EV_TIMER, 1000))->function = TIMER_LABEL;
	interrupt(cpu, EV_INTREXIT, TICK_LABEL, 4000);
	cpu->next_tick_ns = cpu->ns + NSEC_PER_MSEC;
}

void device_interrupt(struct cpu *cpu, u32 delay_ns)
{
	u16 label = below(3) ? DEVICE_LABEL + below(DEVICES) : IPI_LABEL;
	u32 woken;

	interrupt(cpu, EV_INTRENTRY, label, delay_ns);
	interrupt(cpu, EV_INTREXIT, label, 2000);
	interrupt(cpu, EV_INTRENTRY, SOFTIRQ_LABEL, 500);
	woken = wake(cpu, NESTING_SOFTIRQ);
	interrupt(cpu, EV_INTREXIT, SOFTIRQ_LABEL, 3000);
	switch_to(cpu, woken);
}

static void system_call(struct cpu *cpu)
{
	s32 nr = (s32)below(4);

	((struct rec_syscall_begin *)add(cpu, EV_SYSCALL_BEGIN, 10000))->nr =
		nr;
	((struct rec_syscall_end *)add(cpu, EV_SYSCALL_END, 1000))->nr = nr;
}

static void user_event(struct cpu *cpu)
{
	struct rec_user *event =
		run_add(&user_run, EV_USER, clock_at(++cpu->ns));

	event->cpu = cpu->origin.cpu;
	event->qual[0] = all_events++;
}

static void act(struct cpu *cpu)
{
	u32 dice = below(10);

	if (cpu->ns >= cpu->next_tick_ns)
		tick(cpu);
	else if (!cpu->tid || dice < 1)
		device_interrupt(cpu, cpu->tid ? 10000 : 100000);
	else if (dice < 2)
		switch_to(cpu, 0);
	else if (dice < 5)
		system_call(cpu);
	else
		switch_to(cpu, wake(cpu, NESTING_TASK));
	if (cpu->tid == FIRST_TID)
		user_event(cpu);
}

static void add_label(struct run_builder *notes, u16 number, u8 kind, u8 level,
		      const char *text)
{
	struct rec_label *label =
		run_add_tail(notes, EV_LABEL, START_NS, text, strlen(text));

	label->label = number;
	label->kind = kind;
	label->level = level;
	label->irq = kind == LABEL_DEVICE ? 20U + number : UNKNOWN_32;
	label->vector = UNKNOWN_16;
}

static const struct origin notes_origin = { ORIGIN_NOTES, RTMON_CLOCK_MONOTONIC,
					    NO_CPU, NO_TID, NO_TID };

static void add_task(struct run_builder *notes, u32 tid)
{
	struct rec_task *task = run_add(notes, EV_TASK, START_NS);

	task->tid = task->ns_tid = tid;
	task->pid = pid_of(tid);
	task->state = STATE_SLEEPING;
	task->policy = is_realtime(tid) ? POLICY_FIFO : POLICY_OTHER;
	task->prio = prio_of(tid);
	name(task->comm, tid);
	if (notes->bytes.count >= RUN_SIZE_TARGET)
		write_run(notes_origin, notes);
}

static void write_names(u32 cpus)
{
	struct run_builder notes = {};

	add_label(&notes, TICK_LABEL, LABEL_TICK, LEVEL_TICK, "local timer");
	add_label(&notes, IPI_LABEL, LABEL_IPI, LEVEL_IPI, "reschedule");
	add_label(&notes, SOFTIRQ_LABEL, LABEL_SOFTIRQ, LEVEL_NETWORK,
		  "NET_RX");
	add_label(&notes, TIMER_LABEL, LABEL_FUNCTION, 0, "tick_sched_timer");
	for (int i = 0; i < DEVICES; i++)
		add_label(&notes, DEVICE_LABEL + i, LABEL_DEVICE, LEVEL_NETWORK,
			  "eth0");
	for (u32 i = 0; i < cpus * tasks_per_cpu; i++)
		add_task(&notes, FIRST_TID + i);
	if (has_loops) {
		add_label(&notes, SLEEP_LABEL, LABEL_FUNCTION, 0,
			  "hrtimer_wakeup");
		add_task(&notes, RIVAL_TID);
		for (u32 i = 0; i < cpus; i++)
			add_task(&notes, FIRST_LOOP_TID + i);
	}
	write_run(notes_origin, &notes);
	run_free(&notes);
}

/* All go idle at the end, so that their tasks can move on to other CPUs. */
static void run_until(struct cpu *cpus, u32 count, s64 end_ns)
{
	write_sync(end_ns + FLUSH_NS / 2, end_ns - FLUSH_NS);
	for (struct cpu *cpu = cpus; cpu < cpus + count; cpu++) {
		cpu->ns = end_ns - FLUSH_NS;
		while (cpu->ns < end_ns - NSEC_PER_MSEC / 2)
			(has_loops ? loops_act : act)(cpu);
		if (cpu->tid)
			switch_to(cpu, 0);
		cpu->first_task = (cpu->first_task + tasks_per_cpu) %
				  (count * tasks_per_cpu);
		write_run(cpu->origin, &cpu->run);
	}
	write_run((struct origin){ ORIGIN_USER, RTMON_CLOCK_COUNTER, NO_CPU,
				   FIRST_TID, FIRST_TID },
		  &user_run);
}

static void write_totals(struct cpu *cpus, u32 count)
{
	struct run_builder notes = {};

	for (u32 i = 0; i < count; i++) {
		struct rec_total *total = run_add(&notes, EV_TOTAL, START_NS);

		total->cpu = i;
		total->produced = cpus[i].events;
		run_free(&cpus[i].run);
	}
	write_run(notes_origin, &notes);
	run_free(&notes);
}

int main(int argc, char **argv)
{
	u32 count = 0;
	char list[32];
	struct cpu *cpus;
	int fd;

	has_loops = argc == 6 && !strcmp(argv[5], "loops");
	if (argc == 5 || has_loops)
		count = strtoul(argv[3], NULL, 10);
	tasks_per_cpu = count ? strtoul(argv[4], NULL, 10) / count : 0;
	if (tasks_per_cpu < 2)
		errx(EXIT_USAGE,
		     "usage: bench-log LOG EVENTS CPUS TASKS [loops], with two tasks or more to a CPU");
	fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (fd < 0)
		err(1, "%s", argv[1]);
	snprintf(list, sizeof(list), "0-%u", count - 1);
	writer = log_writer_new(
		fd,
		(struct log_fact[]){
			{ "host", "synthetic" },
			{ "cpus", list },
			{ "classes", has_loops ?
					     "intr,task,timer,user" :
					     "intr,task,timer,user,syscall" },
			{} },
		false);
	write_sync(0, 0);
	write_names(count);
	cpus = new_zeroed(struct cpu, count);
	for (u32 i = 0; i < count; i++) {
		cpus[i].origin = (struct origin){ ORIGIN_CPU,
						  RTMON_CLOCK_COUNTER, (int)i,
						  NO_TID, NO_TID };
		cpus[i].first_task = i * tasks_per_cpu;
	}
	for (s64 ns = FLUSH_NS; all_events < strtoull(argv[2], NULL, 10);
	     ns += FLUSH_NS)
		run_until(cpus, count, ns);
	write_totals(cpus, count);
	log_write_end(writer);
	if (log_writer_error(writer))
		errx(1, "%s: %s", argv[1], strerror(-log_writer_error(writer)));
	printf("%" PRIu64 "\n", all_events);
	free(cpus);
	return 0;
}
