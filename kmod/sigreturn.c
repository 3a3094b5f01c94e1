// SPDX-License-Identifier: MIT
/*
 * The system call tracepoints would slow every call, so the kernel's sigreturn
 * functions are hooked.  Placing a hook takes longer than a recording's start
 * may, so one is placed at load, and serves all recordings.
 */
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/rculist.h>

#include "compat.h"
#include "probe.h"
#include "sigreturn.h"

static bool hooked;
static DEFINE_MUTEX(recordings_lock);
static HLIST_HEAD(recordings);

static void __maybe_unused record_sigreturn(void)
{
	struct rtmon_recording *recording;

	rcu_read_lock();
	hlist_for_each_entry_rcu(recording, &recordings, sigreturn_node)
		event_bare(recording, EV_SIGRETURN);
	rcu_read_unlock();
}

#ifdef CONFIG_X86

/*
 * A kprobe on a function's call to ftrace would have ftrace walk all of its call
 * sites, for milliseconds without a reschedule.  These sit just after that call.
 */
#define AFTER_FENTRY(name)                                                  \
	{                                                                   \
		.symbol_name = name, .offset = FENTRY_END,                  \
		.flags = KPROBE_FLAG_DISABLED, .pre_handler = on_sigreturn, \
		.post_handler = stay_a_breakpoint                           \
	}

static int on_sigreturn(struct kprobe *kprobe, struct pt_regs *regs)
{
	record_sigreturn();
	return 0;
}

/*
 * The kernel turns a kprobe without a post handler into a jump.  For that it waits
 * until every runnable task has slept, with the lock held that all patching of code
 * needs.  Beside a real-time task that never yields, it would wait for ever.
 */
static void stay_a_breakpoint(struct kprobe *kprobe, struct pt_regs *regs,
			      unsigned long flags)
{
}

/* The native one first; a kernel may be built without the others. */
static struct kprobe kprobes[] = {
	AFTER_FENTRY("__x64_sys_rt_sigreturn"),
	AFTER_FENTRY("__ia32_compat_sys_rt_sigreturn"),
	AFTER_FENTRY("__ia32_compat_sys_sigreturn"),
};

static struct kprobe *placed[ARRAY_SIZE(kprobes)];
static int placed_count;

static bool place_hook(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(kprobes); i++) {
		if (!register_kprobe(&kprobes[i]))
			placed[placed_count++] = &kprobes[i];
		else if (!i)
			return false;
	}
	return true;
}

static void remove_hook(void)
{
	unregister_kprobes(placed, placed_count);
}

/* A breakpoint costs every signal handler two traps, so it is not left in. */
static void switch_hook(bool on)
{
	for (int i = 0; i < placed_count; i++) {
		if (on)
			enable_kprobe(placed[i]);
		else
			disable_kprobe(placed[i]);
	}
}

#elif defined(CONFIG_DYNAMIC_FTRACE)

/* On arm64 a kprobe is armed by stop_machine(), and ftrace needs none. */
static void on_sigreturn(unsigned long address, unsigned long caller,
			 struct ftrace_ops *ops, ftrace_regs_t *regs)
{
	record_sigreturn();
}

static struct ftrace_ops ftrace_ops = { .func = on_sigreturn };

/*
 * A kprobe that is never armed gives the address.  ftrace's own search by name
 * looks up every call site, on Linux 6.1 without a reschedule.
 */
static bool add_function(const char *name)
{
	struct kprobe lookup = { .symbol_name = name,
				 .flags = KPROBE_FLAG_DISABLED };
	unsigned long start;

	if (register_kprobe(&lookup))
		return false;
	start = (unsigned long)lookup.addr;
	unregister_kprobe(&lookup);
	/* Older kernels want the call site itself, which is among the first three. */
	for (int i = 0; i < 3; i++)
		if (!ftrace_set_filter_ip(&ftrace_ops,
					  start + i * AARCH64_INSN_SIZE, false,
					  false))
			return true;
	return false;
}

static bool place_hook(void)
{
	if (!add_function("__arm64_sys_rt_sigreturn"))
		return false;
	/* A kernel may be built without these. */
	add_function("__arm64_compat_sys_rt_sigreturn");
	add_function("__arm64_compat_sys_sigreturn");
	if (!register_ftrace_function(&ftrace_ops))
		return true;
	ftrace_free_filter(&ftrace_ops);
	return false;
}

static void remove_hook(void)
{
	unregister_ftrace_function(&ftrace_ops);
	ftrace_free_filter(&ftrace_ops);
}

#else

static bool place_hook(void)
{
	return false;
}

static void remove_hook(void)
{
}

#endif

#ifndef CONFIG_X86
/* ftrace is slow to change, and its call costs little, so that hook stays on. */
static void switch_hook(bool on)
{
}
#endif

void __init sigreturn_init(void)
{
	hooked = !probe_is_skipped("sigreturn") && place_hook();
}

void sigreturn_exit(void)
{
	if (hooked)
		remove_hook();
}

int sigreturn_attach(struct rtmon_recording *recording)
{
	if (!hooked)
		return -ENOENT;
	mutex_lock(&recordings_lock);
	if (hlist_empty(&recordings))
		switch_hook(true);
	hlist_add_head_rcu(&recording->sigreturn_node, &recordings);
	mutex_unlock(&recordings_lock);
	probes_count(1);
	return 0;
}

void sigreturn_detach(struct rtmon_recording *recording)
{
	if (hlist_unhashed(&recording->sigreturn_node))
		return;
	mutex_lock(&recordings_lock);
	hlist_del_init_rcu(&recording->sigreturn_node);
	if (hlist_empty(&recordings))
		switch_hook(false);
	mutex_unlock(&recordings_lock);
	probes_count(-1);
	synchronize_rcu();
}
