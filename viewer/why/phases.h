/* SPDX-License-Identifier: MIT */
/* The writing of a state history, which is private to its own files. */
#ifndef WHY_PHASES_H
#define WHY_PHASES_H

#include "viewer/why/state_history.h"

#define last_of(array) (&(array)->at[(array)->count - 1])

/* A larger one would not stay in the cache of a CPU. */
#define DEFAULT_WINDOW_BYTES (2 << 20)

/* Returns the place of a new item, which counts towards the window's size. */
#define history_push(history, array) \
	((history)->added_bytes += sizeof(*(array)->at), array_push(array))

/* The phase to change at @ns. */
#define phase_at(history, array, ns)                         \
	({                                                   \
		typeof((array)->at) last = last_of(array);   \
                                                             \
		if ((ns) > last->from_ns) {                  \
			last = history_push(history, array); \
			*last = last[-1];                    \
			last->from_ns = (ns);                \
		}                                            \
		last;                                        \
	})

extern const struct task_phase task_phase_absent;

/* For a history that has no phase yet. */
void task_phases_begin(struct task_history *own);
/* The history of @task, to change. */
struct task_history *task_phases_open(struct state_history *history, u32 task);

static inline struct task_history *own_history(struct state_history *history,
					       u32 task)
{
	struct task_history *own =
		task < history->tasks.count ? history->tasks.at[task] : NULL;

	return likely(own && own->is_listed) ? own :
					       task_phases_open(history, task);
}

/* Once a task runs or is gone, only a skewed clock can still bring its wake-up. */
static inline bool may_be_woken(enum activity activity)
{
	return activity != ACT_RUNNING && activity != ACT_INTERRUPT &&
	       activity != ACT_NONE;
}

static inline void limit_wake(struct task_history *own, s64 ns)
{
	own->wakeable_ns = MIN(own->wakeable_ns, ns);
}

void cpu_phases_grow(struct state_history *history, u32 cpu);

static inline struct cpu_history *cpu_history(struct state_history *history,
					      u32 cpu)
{
	if (unlikely(cpu >= history->cpus.count))
		cpu_phases_grow(history, cpu);
	return &history->cpus.at[cpu];
}

static inline struct cpu_phase *cpu_phase_at(struct state_history *history,
					     u32 cpu, s64 ns)
{
	struct cpu_history *own = cpu_history(history, cpu);

	return phase_at(history, &own->phases, ns);
}

static inline void take_priority(struct state_history *history, u32 task,
				 u8 *prio, u8 *policy)
{
	*prio = replay_prio(history->replay, task);
	*policy = replay_policy(history->replay, task);
}

/*
 * Each interrupt and switch changes an idle task too, but no cycle and no chain
 * of wakers has one.  So they are left out, unless the question is about one.
 */
static inline bool is_left_out(const struct state_history *history, u32 task)
{
	return !history->has_idle_tasks &&
	       model_task(history->model, task)->idle_cpu != NO_CPU;
}

/* Notes that the event at @ns has changed what is known from @from_ns on. */
static inline void note_revision(struct state_history *history, s64 from_ns,
				 s64 ns)
{
	if (unlikely(from_ns <= ns - LOOK_AHEAD_NS))
		history->revised_ns = ns;
}

/* state_history_steps.c */
/* The history's frequencies must be set first. */
void state_history_start(struct state_history *history,
			 const struct replay *replay, struct sleeps *sleeps);
/* Takes the step's changes up to @ns that it has not yet taken. */
void state_history_take_changes(struct state_history *history, s64 ns);
void state_history_take_step(struct state_history *history,
			     const struct event *event,
			     const struct sleep_changes *changes);

/* state_history_trim.c */
/* Drops the older half of the window, but nothing from @needed_ns on. */
void state_history_trim(struct state_history *history, s64 needed_ns);
/* Forgets all states, but keeps the memory that the next replay is likely to need. */
void state_history_clear(struct state_history *history);
void state_history_free_states(struct state_history *history);

static inline bool history_is_full(const struct state_history *history)
{
	return history->added_bytes > history->window_bytes / 2;
}

/* state_history_loader.c */
void state_history_loader_free(struct history_loader *loader);
/* Reads on past the slice, for the wake-up of @task's last sleep. */
void state_history_read_to_wake(struct state_history *history, u32 task);
enum handler_end
state_history_read_to_return(struct state_history *history, u32 task,
			     const struct signal_handler *handler);

/* task_phases.c */
void task_phases_take_state(struct state_history *history, u32 task,
			    const struct change *change);
void task_phases_take_lane(struct state_history *history,
			   const struct track *track,
			   const struct change *change);
void task_phases_take_sleep(struct state_history *history, u32 task, s64 ns);
void task_phases_take_wake(struct state_history *history, u32 task, s64 ns);
void task_phases_set_sleep(struct task_history *own, const struct sleep *sleep);
void task_phases_take_waking(struct state_history *history,
			     const struct event *event);
void task_phases_take_boost(struct state_history *history,
			    const struct event *event);
void task_phases_take_send(struct state_history *history,
			   const struct event *event);
void task_phases_take_signal(struct state_history *history,
			     const struct event *event);
void task_phases_take_fault(struct state_history *history,
			    const struct event *event);
void task_phases_take_sample(struct state_history *history,
			     const struct event *event);
/* How @change, of the replay's last step, has ended a handler's time in its lane. */
enum handler_end task_phases_handler_end(const struct replay *replay,
					 const struct change *change);

/* task_marks.c */
/* Takes FORK and VFORK. */
void task_marks_take_fork(struct state_history *history,
			  const struct event *event);
void task_marks_take_fault_count(struct state_history *history,
				 const struct event *event);
void task_marks_take_span(struct state_history *history,
			  const struct track *track,
			  const struct change *change);

/* stack_marks.c: takes CALL_STACK, USER_STACK and LOCK_NAME. */
void stack_marks_take(struct state_history *history, const struct event *event);

/* callback_marks.c: take CALLBACK, TIMER, INTREXIT and CROSS_CALL. */
void callback_marks_take(struct state_history *history,
			 const struct event *event);
void callback_marks_take_timer(struct state_history *history,
			       const struct event *event);
void callback_marks_take_exit(struct state_history *history,
			      const struct event *event);
void callback_marks_take_request(struct state_history *history,
				 const struct event *event);

/* absences.c: takes every event. */
void absences_take(struct state_history *history, const struct event *event);

/* power.c */
void power_take_idle(struct state_history *history, const struct event *event);
/* Gives each CPU the history's present frequency for it, from @ns on. */
void power_note_frequencies(struct state_history *history, s64 ns);

/* quota.c */
void quota_take_timer(struct state_history *history, const struct event *event);
/* The last refill after the start of @time and up to its end, or NULL. */
const struct quota_refill *
quota_last_refill(const struct state_history *history, struct interval time);
/* Whether @other is under @task's quota.  @ns is a time of the slice. */
bool quota_is_shared(struct state_history *history, u32 task, u32 other,
		     s64 ns);

/* deadline.c */
void deadline_take_event(struct state_history *history,
			 const struct event *event);

/* cpu_phases.c */
void cpu_phases_take_state(struct state_history *history, u32 cpu,
			   const struct change *change);
void cpu_phases_take_label(struct state_history *history,
			   const struct track *track,
			   const struct change *change);
/* Call it before the changes that the switch made. */
void cpu_phases_take_switch(struct state_history *history,
			    const struct event *event);
void cpu_phases_take_migration(struct state_history *history,
			       const struct event *event);
void cpu_phases_take_interrupt(struct state_history *history,
			       const struct event *event);

/* For a timer whose interrupt was not recorded. */
void cpu_phases_take_bare_timer(struct state_history *history,
				const struct event *event);
/* Takes every event of a CPU, in a log that lacks entries or exits. */
void cpu_phases_take_half_interrupt(struct state_history *history,
				    const struct event *event);

#endif
