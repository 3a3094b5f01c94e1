// SPDX-License-Identifier: MIT
#include <linux/kprobes.h>
#include <linux/slab.h>
#include <trace/events/signal.h>

#include "compat.h"
#include "probe.h"

/* The native one first; a kernel may be built without the others. */
static const char *const sigreturn_names[] = { SIGRETURN_FUNCTIONS };

struct sigreturn_probes {
	struct sigreturn_probe {
		struct kprobe kprobe;
		struct recording *recording; /* NULL unless registered */
	} at[ARRAY_SIZE(sigreturn_names)];
};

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

static int on_sigreturn(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct sigreturn_probe *probe =
		container_of(kprobe, struct sigreturn_probe, kprobe);

	event_bare(probe->recording, EV_SIGRETURN);
	return 0;
}

static int attach_kprobe(struct sigreturn_probe *probe, const char *name,
			 struct recording *recording)
{
	int ret;

	probe->kprobe.symbol_name = name;
	probe->kprobe.pre_handler = on_sigreturn;
	probe->recording = recording;
	ret = register_kprobe(&probe->kprobe);
	if (ret)
		probe->recording = NULL;
	else
		probes_count(1);
	return ret;
}

/* A kprobe, since the system call tracepoints would slow every other call. */
static int attach_sigreturn(struct recording *recording)
{
	struct sigreturn_probes *probes = kzalloc(sizeof(*probes), GFP_KERNEL);

	if (!probes)
		return -ENOMEM;
	recording->sigreturn_probes = probes;
	/* Any other failure means that this kernel cannot have the probe. */
	for (size_t i = 0; i < ARRAY_SIZE(probes->at); i++)
		if (attach_kprobe(&probes->at[i], sigreturn_names[i],
				  recording) == -ENOMEM)
			return -ENOMEM;
	return probes->at[0].recording ? 0 : -ENOENT;
}

static void detach_sigreturn(struct recording *recording)
{
	struct sigreturn_probes *probes = recording->sigreturn_probes;
	struct kprobe *registered[ARRAY_SIZE(sigreturn_names)];
	int count = 0;

	for (size_t i = 0; probes && i < ARRAY_SIZE(probes->at); i++)
		if (probes->at[i].recording)
			registered[count++] = &probes->at[i].kprobe;
	unregister_kprobes(registered, count);
	probes_count(-count);
	kfree(probes);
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
	.attach = attach_sigreturn,
	.detach = detach_sigreturn,
};
