// SPDX-License-Identifier: MIT
/* The runs that are being built, a CPU to each, and the labels in them. */
#include "lib/ftrace/translator.h"

#include <xxhash.h>

#include "lib/ftrace/rules.h"
#include "lib/ftrace/levels.h"
#include "lib/log/clocks.h"

/* With many CPUs, runs are written before they are full. */
#define HELD_LIMIT (8UL * 1024 * 1024)
#define LABEL_NAME_LIMIT 255

struct translator *translator_new(const struct translator_ops *ops, void *arg)
{
	struct translator *translator = new_zeroed(struct translator, 1);

	translator->ops = ops;
	translator->arg = arg;
	translator->shapes = dictionary_builtin()->shapes;
	translator->abi = UNKNOWN_8;
	translator->first_ns = UINT64_MAX;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		translator->flows[cpu] =
			(struct pending_run){ .tid = NO_TID,
					      .is_unknown = true };
	translator_index_rules(translator);
	return translator;
}

static void write_run(struct translator *translator,
		      const struct origin *origin, struct run_builder *builder)
{
	struct run run = run_built(builder);

	if (run.size)
		translator->ops->write(translator->arg, origin, &run);
	run_clear(builder);
}

static void write_notes(struct translator *translator)
{
	struct origin origin = { ORIGIN_NOTES, RTMON_CLOCK_MONOTONIC, NO_CPU,
				 NO_TID, NO_TID };

	write_run(translator, &origin, &translator->notes);
}

/* Names go before their events, for a log that is cut or followed. */
static void write_flow(struct translator *translator, struct pending_run *flow)
{
	write_notes(translator);
	translator->held -= flow->run.bytes.count;
	write_run(translator, &flow->origin, &flow->run);
}

void translator_flush(struct translator *translator)
{
	for_each_cpu(cpu, &translator->cpus)
		write_flow(translator, &translator->flows[cpu]);
	write_flow(translator, &translator->loose);
}

void translator_free(struct translator *translator)
{
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		run_free(&translator->flows[cpu].run);
	run_free(&translator->loose.run);
	run_free(&translator->notes);
	run_free(&translator->discarded);
	anomalies_free(&translator->steps_back);
	free(translator->tasks.at);
	free(translator->timers.at);
	free(translator->pairs.at);
	map_free(&translator->task_places);
	map_free(&translator->timer_places);
	map_free(&translator->labels);
	map_free(&translator->irq_labels);
	map_free(&translator->rules);
	map_free(&translator->calls);
	free(translator);
}

void *translator_note(struct translator *translator, u8 id, u64 ns,
		      const void *tail, size_t tail_size)
{
	if (translator->notes.bytes.count >= RUN_SIZE_TARGET)
		write_notes(translator);
	return run_add_tail(&translator->notes, id, ns, tail, tail_size);
}

static inline void *append(struct translator *translator,
			   struct pending_run *flow, u8 id, u64 ns,
			   const void *tail, size_t tail_size)
{
	size_t before = flow->run.bytes.count;
	void *record;

	flow->last_ns = MAX(flow->last_ns, ns);
	record = run_add_tail(&flow->run, id, flow->last_ns, tail, tail_size);
	translator->held += flow->run.bytes.count - before;
	translator->first_ns = MIN(translator->first_ns, flow->last_ns);
	translator->last_ns = MAX(translator->last_ns, flow->last_ns);
	translator->by_id[id]++;
	return record;
}

static void add_context(struct translator *translator, struct pending_run *flow,
			const struct ftrace_event *event,
			struct known_task *task)
{
	struct rec_context *context =
		append(translator, flow, EV_CONTEXT, event->ns, NULL, 0);

	context->tid = flow->tid = task->tid;
	context->pid = task->pid;
	context->birth = UNKNOWN_32;
	context->kernel = task->kernel;
	if (event->nesting == NESTING_SOFTIRQ ||
	    event->nesting == NESTING_HARDIRQ)
		context->nesting = event->nesting;
	/* A reader that knows nothing of the CPU takes that as an open interrupt. */
	if (flow->is_unknown)
		flow->open_nestings |= BIT(context->nesting);
	flow->is_unknown = false;
	memcpy(context->comm, task->comm, sizeof(context->comm));
	task->announced = true;
}

/* Whether the CPU's open run has room, and has said all about the event's task. */
static bool can_go_on(struct translator *translator,
		      const struct pending_run *flow,
		      const struct ftrace_event *event)
{
	const struct known_task *task;

	if (!flow->run.bytes.count ||
	    flow->run.bytes.count >= RUN_SIZE_TARGET ||
	    event->tid != flow->tid || event->pid != NO_TID)
		return false;
	task = translator_task(translator, event->tid);
	return task->announced && (task->comm[0] || !event->comm);
}

static struct pending_run *flow_on_cpu(struct translator *translator,
				       const struct ftrace_event *event)
{
	struct pending_run *flow = &translator->flows[event->cpu];
	struct known_task *task;
	bool opens;

	if (likely(can_go_on(translator, flow, event)))
		return flow;
	task = known_task_of_event(translator, event);
	if (flow->run.bytes.count >= RUN_SIZE_TARGET)
		write_flow(translator, flow);
	opens = !flow->run.bytes.count;
	if (opens)
		flow->origin = (struct origin){ ORIGIN_CPU,
						RTMON_CLOCK_MONOTONIC,
						event->cpu, NO_TID, task->tid };
	CPU_SET(event->cpu, &translator->cpus);
	if (task->tid != NO_TID &&
	    (opens || task->tid != flow->tid || !task->announced))
		add_context(translator, flow, event, task);
	return flow;
}

/* Only a run's header can say whose such an event is. */
static struct pending_run *flow_off_cpu(struct translator *translator,
					const struct ftrace_event *event)
{
	struct pending_run *flow = &translator->loose;

	if (flow->run.bytes.count >= RUN_SIZE_TARGET ||
	    event->tid != flow->origin.tid || event->pid != flow->origin.pid)
		write_flow(translator, flow);
	translator_name_task(translator, event->ns, event->tid, event->pid,
			     event->comm);
	flow->origin = (struct origin){ event->pid == NO_TID ? ORIGIN_DAEMON :
							       ORIGIN_USER,
					RTMON_CLOCK_MONOTONIC, NO_CPU,
					event->pid, event->tid };
	return flow;
}

/*
 * Writes a line's flags where they say more than the entries and exits have.  A
 * handler that a thread calls has no flag of its own, and so opens nothing here.
 */
static void follow_flags(struct translator *translator,
			 struct pending_run *flow,
			 const struct ftrace_event *event, u8 id)
{
	unsigned int own = BIT(event->nesting);
	unsigned int open = flow->open_nestings | BIT(NESTING_TASK);
	struct rec_nesting *flags;

	if (id == EV_INTRENTRY || id == EV_TICK) {
		flow->open_nestings |= own;
	} else if (id == EV_INTREXIT) {
		flow->open_nestings &= ~own;
	} else if (open >> event->nesting != 1) {
		flow->open_nestings &= 2 * own - 1;
		flags = append(translator, flow, EV_NESTING, event->ns, NULL,
			       0);
		flags->nesting = event->nesting;
	}
}

/* Events that are held at one time are one step, unless they go further back. */
static void count_step_back(struct translator *translator,
			    const struct pending_run *flow,
			    const struct ftrace_event *event)
{
	s64 size_ns = (s64)MIN(flow->last_ns - event->ns, TIME_LIMIT_NS);
	s64 at_ns = (s64)MIN(flow->last_ns, INT64_MAX / 2);

	translator->longest_step_back_ns =
		MAX(translator->longest_step_back_ns, size_ns);
	if (flow->held_ns && event->ns >= flow->held_ns)
		return;
	anomalies_add(&translator->steps_back,
		      (struct anomaly){ MAX(at_ns - size_ns, 0),
					at_ns + size_ns, size_ns, 1, NO_TID,
					(s16)event->cpu, ANOMALY_STEP_BACK });
}

void *translator_add_tail(struct translator *translator,
			  const struct ftrace_event *event, u8 id,
			  const void *tail, size_t tail_size)
{
	u16 cpu = event->cpu;
	struct pending_run *flow;
	void *record;

	if (translator->muted) {
		run_clear(&translator->discarded);
		return run_add(&translator->discarded, id, 0);
	}
	if (translator->held >= HELD_LIMIT)
		translator_flush(translator);
	flow = event->cpu == NO_CPU ? flow_off_cpu(translator, event) :
				      flow_on_cpu(translator, event);
	if (unlikely(event->ns < flow->last_ns))
		count_step_back(translator, flow, event);
	flow->held_ns = event->ns < flow->last_ns ? event->ns : 0;
	if (event->nesting <= NESTING_NMI && event->cpu != NO_CPU)
		follow_flags(translator, flow, event, id);
	record = append(translator, flow, id, event->ns, tail, tail_size);
	flow->events++;
	if (translator->shapes[id].has_cpu)
		memcpy(record + sizeof(struct rec_head), &cpu, sizeof(cpu));
	return record;
}

void translator_lose(struct translator *translator, int cpu, u64 count,
		     u64 from_ns, u64 to_ns)
{
	struct pending_run *flow = cpu == NO_CPU ? &translator->loose :
						   &translator->flows[cpu];
	struct rec_dropped *dropped;

	write_flow(translator, flow);
	flow->origin =
		(struct origin){ cpu == NO_CPU ? ORIGIN_DAEMON : ORIGIN_CPU,
				 RTMON_CLOCK_MONOTONIC, cpu, NO_TID, NO_TID };
	flow->tid = NO_TID;
	flow->is_unknown = true;
	if (cpu != NO_CPU)
		CPU_SET(cpu, &translator->cpus);
	from_ns = MAX(from_ns, MIN(translator->first_ns, to_ns));
	dropped = append(translator, flow, EV_DROPPED, from_ns, NULL, 0);
	dropped->count = count;
	dropped->to_ns = MAX(to_ns, flow->last_ns);
	dropped->source = LOSS_CPU;
	translator->last_ns = MAX(translator->last_ns, dropped->to_ns);
	write_flow(translator, flow);

	translator->uncounted_losses += count == UNCOUNTED;
	translator->losses++;
	translator_forget_timers(translator);
}

u16 translator_label(struct translator *translator, u8 kind, u32 number,
		     const char *name)
{
	size_t size = strnlen(name, LABEL_NAME_LIMIT);
	u64 key = XXH3_64bits_withSeed(name, size, (u64)kind << 32 | number);
	u32 known = map_get(&translator->labels, key);
	bool is_irq = kind == LABEL_DEVICE || (number & IRQ_LINE);
	struct rec_label *label;

	if (known != MAP_NONE || translator->label_count == UNKNOWN_16)
		return known;
	label = translator_note(translator, EV_LABEL,
				MIN(translator->first_ns, translator->last_ns),
				name, size);
	label->label = translator->label_count++;
	label->kind = kind;
	label->irq = is_irq && number != UNKNOWN_32 ? number & ~IRQ_LINE :
						      UNKNOWN_32;
	label->vector = is_irq ? UNKNOWN_16 : MIN(number, UNKNOWN_16);
	label->level =
		translator->ops->level_of ?
			translator->ops->level_of(translator->arg, label) :
			ftrace_level_by_name(label);
	map_put(&translator->labels, key, label->label);
	return label->label;
}
