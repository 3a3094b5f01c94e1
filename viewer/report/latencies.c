// SPDX-License-Identifier: MIT
#include "viewer/report/latencies.h"

#include "viewer/text/names.h"

void latencies_init(struct latencies *latencies, struct timings *timings,
		    const struct replay *replay)
{
	*latencies = (struct latencies){ timings };
	sleeps_init(&latencies->sleeps, timings->report->model, replay);
}

void latencies_free(struct latencies *latencies)
{
	sleeps_free(&latencies->sleeps);
	free(latencies->signals.at);
	map_free(&latencies->numbers);
}

static void add_wake_up(struct latencies *latencies, const struct event *event)
{
	const struct report *report = latencies->timings->report;
	const struct sleep *sleep =
		&sleeps_of(&latencies->sleeps, event->other)->sleep;
	s64 ns = event->record.ns;

	/*
	 * If the task has not been ready ever since that wake-up, events were
	 * lost.
	 */
	if (event->duration_ns == NO_TIME || ns < report->from_ns ||
	    ns - event->duration_ns > sleep->woken_ns ||
	    !report_has_cpu(report, event->record.cpu) ||
	    !report_has_task(report, event->other))
		return;
	timings_count(latencies->timings, TIMING_WAKE_UP, event->other, ns,
		      ns - sleep->woken_ns);
	/*
	 * A timer that was due before the sleep began shows an overrun, not a
	 * latency.
	 */
	if (sleep->by == BY_TIMER && sleep->due_ns >= sleep->from_ns)
		timings_count(latencies->timings, TIMING_TIMER, event->other,
			      ns, ns - sleep->due_ns);
}

static struct pending_signal *pending(struct latencies *latencies, u32 task,
				      u8 signal, bool to_process)
{
	const struct model *model = latencies->timings->report->model;
	u64 key = (u64)(to_process ? model_task(model, task)->pid : task) << 9 |
		  (to_process ? BIT(8) : 0) | signal;
	u32 number = map_get(&latencies->numbers, key);

	if (number == MAP_NONE) {
		number = latencies->signals.count;
		map_put(&latencies->numbers, key, number);
		*array_push(&latencies->signals) = (struct pending_signal){};
	}
	return &latencies->signals.at[number];
}

static void add_send(struct latencies *latencies, const struct event *event)
{
	const struct rec_sigsend *send = event->record.data;
	struct pending_signal *signal;

	if (send->result != SEND_QUEUED && send->result != SEND_LOST_INFO)
		return;
	signal = pending(latencies, event->other, send->sig, send->group);
	/*
	 * Only real-time signals queue, so sigwait must have taken any other
	 * that is pending.
	 */
	signal->count = send->sig < FIRST_REALTIME_SIGNAL ? 1 :
							    signal->count + 1;
	signal->sent_ns = signal->count == 1 ? event->record.ns : NO_TIME;
}

static void add_receipt(struct latencies *latencies, const struct event *event)
{
	const struct rec_sigrecv *receipt = event->record.data;
	struct pending_signal *signal =
		pending(latencies, event->task, receipt->sig, false);
	s64 ns = event->record.ns, sent_ns = NO_TIME;

	if (!signal->count)
		signal = pending(latencies, event->task, receipt->sig, true);
	if (signal->count) {
		signal->count--;
		sent_ns = signal->sent_ns;
	}
	if (report_has_event(latencies->timings->report, event))
		timings_count(latencies->timings, TIMING_DELIVERY, receipt->sig,
			      ns, sent_ns == NO_TIME ? NO_TIME : ns - sent_ns);
}

void latencies_add(struct latencies *latencies, const struct event *event)
{
	u8 id = event->record.id;

	/* No latency depends on system calls, and they can be half of a log. */
	if (id == EV_SYSCALL_BEGIN || id == EV_SYSCALL_END)
		return;
	if (sleeps_take(&latencies->sleeps, event)->resumed != NO_TASK &&
	    id == EV_SWITCH)
		add_wake_up(latencies, event);
	else if (unlikely(id == EV_SIGSEND) && event->other != NO_TASK)
		add_send(latencies, event);
	else if (unlikely(id == EV_SIGRECV) && event->task != NO_TASK)
		add_receipt(latencies, event);
	else if (unlikely(id == EV_DROPPED))
		array_for_each(signal, &latencies->signals)
			signal->count = 0;
}
