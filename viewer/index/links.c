// SPDX-License-Identifier: MIT
/* Finds the event that caused another, or that another led to. */
#include <signal.h>

#include "viewer/index/internal.h"

typedef bool accept_fn(const struct event *event, void *index);

/* These events come in pairs.  An end's duration_ns leads back to its beginning. */
static const struct {
	u8 begin;
	u8 end;
} pairs[] = {
	{ EV_INTRENTRY, EV_INTREXIT },	      { EV_TICK, EV_INTREXIT },
	{ EV_SYSCALL_BEGIN, EV_SYSCALL_END }, { EV_SIGRECV, EV_SIGRETURN },
	{ EV_SPAN_BEGIN, EV_SPAN_END },	      { EV_FAULT, EV_FAULT_END },
	{ EV_RECLAIM, EV_RECLAIM_END },	      { EV_COMPACT, EV_COMPACT_END },
	{ EV_LOCK_WAIT, EV_LOCK_DONE },	      { EV_DISK_QUEUE, EV_DISK_ISSUE },
	{ EV_DISK_QUEUE, EV_DISK_DONE },      { EV_DISPATCH, EV_YIELD },
};

static const struct event *origin(const struct index *index)
{
	return &index->link.from;
}

static bool is_disk_event(const struct event *event)
{
	return event->record.id >= EV_DISK_QUEUE &&
	       event->record.id <= EV_DISK_DONE;
}

static bool are_pair(const struct event *begin, const struct event *end)
{
	return end->duration_ns == end->record.ns - begin->record.ns &&
	       (is_disk_event(end) || end->track == begin->track);
}

static bool is_its_end(const struct event *event, void *index)
{
	return are_pair(origin(index), event);
}

static bool is_its_beginning(const struct event *event, void *index)
{
	return are_pair(event, origin(index));
}

static bool is_its_interrupt(const struct event *event, void *index)
{
	return event->track == origin(index)->track;
}

static bool reaches_task(const struct event *event, void *index)
{
	return event->other == ((const struct index *)index)->link.row.id;
}

static bool leaves_task(const struct event *event, void *index)
{
	return event->task == ((const struct index *)index)->link.row.id;
}

/* A task is made ready by its wake-up, or by a switch that preempts it. */
static bool readies_task(const struct event *event, void *index)
{
	return event->record.id == EV_SWITCH ? leaves_task(event, index) :
					       reaches_task(event, index);
}

/* A fatal signal arrives as SIGKILL, at every thread. */
static bool delivers(const struct model *model, u32 target, u8 sent,
		     bool to_group, u32 receiver, u8 received)
{
	if (target == NO_TASK || receiver == NO_TASK ||
	    (sent != received && received != SIGKILL))
		return false;
	return target == receiver || ((to_group || received == SIGKILL) &&
				      model_task(model, target)->pid ==
					      model_task(model, receiver)->pid);
}

static bool is_pending(const struct rec_sigsend *send)
{
	return send->result == SEND_QUEUED || send->result == SEND_LOST_INFO;
}

static bool is_its_sending(const struct event *event, void *arg)
{
	const struct rec_sigsend *send = event->record.data;
	const struct index *index = arg;

	return is_pending(send) &&
	       delivers(index->model, event->other, send->sig, send->group,
			origin(index)->task, index->link.signal);
}

static bool is_its_receipt(const struct event *event, void *arg)
{
	const struct rec_sigrecv *receipt = event->record.data;
	const struct index *index = arg;

	return delivers(index->model, origin(index)->other, index->link.signal,
			index->link.to_group, event->task, receipt->sig);
}

static accept_fn *in_task(struct link_search *link, u32 task, u8 id,
			  accept_fn *accept)
{
	link->row = (struct row){ ROW_TASK, task, 0 };
	record_set_add(&link->kinds, id);
	return task == NO_TASK ? NULL : accept;
}

static accept_fn *find_partner(struct link_search *link,
			       const struct event *event, bool effect)
{
	bool paired = false;

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (event->record.id !=
		    (effect ? pairs[i].begin : pairs[i].end))
			continue;
		record_set_add(&link->kinds,
			       effect ? pairs[i].end : pairs[i].begin);
		paired = true;
	}
	if (!paired ||
	    (effect ? event->track == NO_TRACK && !is_disk_event(event) :
		      event->duration_ns == NO_TIME))
		return NULL;
	if (!event->nesting && !is_disk_event(event))
		link->row = (struct row){ ROW_TASK, event->task, 0 };
	return effect ? is_its_end : is_its_beginning;
}

static accept_fn *find_effect(struct link_search *link,
			      const struct event *event)
{
	const struct rec_sigsend *send = event->record.data;

	switch (event->record.id) {
	case EV_WAKING:
	case EV_FORK:
		return in_task(link, event->other, EV_SWITCH, reaches_task);
	case EV_SWITCH:
		return in_task(link, event->other, EV_SWITCH, leaves_task);
	case EV_SIGSEND:
		link->signal = send->sig;
		link->to_group = send->group;
		record_set_add(&link->kinds, EV_SIGRECV);
		return is_pending(send) || send->result == SEND_MERGED ?
			       is_its_receipt :
			       NULL;
	default:
		return find_partner(link, event, true);
	}
}

static accept_fn *find_cause(struct link_search *link,
			     const struct event *event)
{
	switch (event->record.id) {
	case EV_SWITCH:
		record_set_add(&link->kinds, EV_WAKING);
		return in_task(link, event->other, EV_SWITCH, readies_task);
	case EV_SIGRECV:
		link->signal =
			((const struct rec_sigrecv *)event->record.data)->sig;
		record_set_add(&link->kinds, EV_SIGSEND);
		return is_its_sending;
	case EV_WAKING:
	case EV_SIGSEND:
	case EV_TIMER:
	case EV_FORK:
		if (!event->nesting)
			return in_task(link, event->task, EV_SWITCH,
				       reaches_task);
		record_set_add(&link->kinds, EV_INTRENTRY);
		record_set_add(&link->kinds, EV_TICK);
		return event->track == NO_TRACK ? NULL : is_its_interrupt;
	default:
		return find_partner(link, event, false);
	}
}

bool index_link(struct index *index, u64 seq, bool effect,
		struct event_search *search)
{
	const struct event *event = index_event(index, seq);
	struct link_search *link = &index->link;

	if (!event || (!effect && !seq))
		return false;
	*link = (struct link_search){ .from = *event, .row.kind = ROW_ALL };
	link->from.record.data = NULL;
	*search = (struct event_search){
		.seq = effect ? seq + 1 : seq - 1,
		.backward = !effect,
		.row = &link->row,
		.kinds = &link->kinds,
		.accept = effect ? find_effect(link, event) :
				   find_cause(link, event),
		.arg = index,
	};
	return search->accept;
}
