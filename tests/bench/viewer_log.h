/* SPDX-License-Identifier: MIT */
/* The steps from which bench-log makes up a CPU's events. */
#ifndef BENCH_VIEWER_LOG_H
#define BENCH_VIEWER_LOG_H

#include "lib/log/writer.h"

#define FIRST_TID 1000
#define DEVICES 6
/* A CPU's real-time thread has this tid, plus the CPU's number. */
#define FIRST_LOOP_TID 500
/* A real-time thread that outranks the loops, and seldom runs. */
#define RIVAL_TID 400

enum {
	TICK_LABEL,
	IPI_LABEL,
	SOFTIRQ_LABEL,
	TIMER_LABEL,
	DEVICE_LABEL,
	SLEEP_LABEL = DEVICE_LABEL + DEVICES
};

struct cpu {
	struct origin origin;
	struct run_builder run;
	size_t chunk_end;
	s64 ns;
	s64 next_tick_ns;
	u32 tid;
	u32 first_task; /* of those that it runs */
	u64 cycles; /* of its real-time thread */
	u64 events;
};

u32 below(u32 limit);

void *add(struct cpu *cpu, u8 id, u32 mean_delay_ns);
void *add_tail(struct cpu *cpu, u8 id, u32 mean_delay_ns, const void *tail,
	       size_t size);
void interrupt(struct cpu *cpu, u8 id, u16 label, u32 delay_ns);
void wake_task(struct cpu *cpu, u32 tid, u8 by);
/* Wakes any of the CPU's normal tasks, and returns its tid. */
u32 wake(struct cpu *cpu, u8 by);
/* A task that is outranked stays ready, and any other sleeps. */
void switch_to(struct cpu *cpu, u32 tid);
void tick(struct cpu *cpu);
void device_interrupt(struct cpu *cpu, u32 delay_ns);

/* viewer_log_loops.c: adds a cycle if one is due, or else some of the load. */
void loops_act(struct cpu *cpu);

#endif
