// SPDX-License-Identifier: MIT
#include <trace/events/signal.h>

#include "compat.h"
#include "probe.h"
#include "sigreturn.h"

static_assert(SEND_QUEUED == (int)TRACE_SIGNAL_DELIVERED &&
	      SEND_LOST_INFO == (int)TRACE_SIGNAL_LOSE_INFO);

static void on_send(void *data, int sig, struct kernel_siginfo *info,
		    struct task_struct *task, int group, int result)
{
	struct rec_sigsend *event;

	if (unlikely((unsigned int)result > SEND_LOST_INFO)) {
		event_undefined(data, EV_SIGSEND, result);
		return;
	}
	event = event_begin(data, EV_SIGSEND, sizeof(*event));
	if (!event)
		return;
	event->sig = sig;
	event->target = task->pid;
	event->result = result;
	event->group = !!group;
	event->by = cpu_nesting();
	event_commit(data);
}

static void on_receive(void *data, int sig, struct kernel_siginfo *info,
		       struct k_sigaction *action)
{
	unsigned long handler = (unsigned long)action->sa.sa_handler;
	struct rec_sigrecv *event;

	event = event_begin(data, EV_SIGRECV, sizeof(*event));
	if (!event)
		return;
	event->sig = sig;
	event->handler = handler;
	/* SIG_DFL is 0 and SIG_IGN is 1, as they are for us. */
	event->action = min_t(unsigned long, handler, DISPOSITION_HANDLER);
	event_commit(data);
}

static const struct probe probes[] = {
	PROBE(signal_generate, on_send),
	PROBE(signal_deliver, on_receive),
	{},
};

const struct probe_set signal_probes = {
	.needs = RTMON_CLASS(CLASS_SIGNAL),
	.probes = probes,
	.name = "sigreturn",
	.attach = sigreturn_attach,
	.detach = sigreturn_detach,
};
