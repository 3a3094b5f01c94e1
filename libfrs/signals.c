// SPDX-License-Identifier: MIT
/*
 * A signal with no handler is safe only if its thread means to take it with
 * sigwait or a signalfd.  The thread's mask alone does not show that: sigwait
 * unblocks what it waits for, and libraries block every signal for a moment.
 */
#include "libfrs/signals.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define HARMLESS_SIGNALS                                                    \
	(SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) |   \
	 SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | \
	 SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))

/* The kernel's first real-time signal.  Those below it do not queue. */
#define FIRST_QUEUED_SIGNAL 32

/* A thread may enter or leave sigwait between two looks at /proc. */
#define LOOKS 3

/* The kernel reads these together, under one lock. */
struct signal_state {
	u64 pending;
	u64 blocked;
	u64 ignored;
	u64 caught;
};

/* A block of everything often spares the signals of faults, and SIGURG. */
static bool blocks_everything(u64 mask)
{
	u64 usual = SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGINT) |
		    SIGNAL_BIT(SIGALRM) | SIGNAL_BIT(SIGUSR1) |
		    SIGNAL_BIT(SIGUSR2) | SIGNAL_BIT(SIGWINCH) |
		    SIGNAL_BIT(SIGIO) | SIGNAL_BIT(SIGRTMIN);

	return (mask & usual) == usual;
}

/* A block of everything may be a handler's, which will soon be lifted. */
static void note_mask(struct frs_task *task, u64 mask)
{
	if (!blocks_everything(mask))
		task->blocked = mask;
}

void signal_note_mask(struct frs_task *task, const sigset_t *mask)
{
	note_mask(task, task_signal_bits(mask));
}

static u64 bits_after(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? strtoull(line + strlen(key), NULL, 16) : 0;
}

static bool read_state(pid_t tid, struct signal_state *state)
{
	char status[4096];

	task_read_file(tid, "status", status, sizeof(status));
	*state = (struct signal_state){
		.pending = bits_after(status, "\nSigPnd:"),
		.blocked = bits_after(status, "\nSigBlk:"),
		.ignored = bits_after(status, "\nSigIgn:"),
		.caught = bits_after(status, "\nSigCgt:"),
	};
	return strstr(status, "\nSigCgt:");
}

static u64 signalfd_mask(pid_t tid, int fds, const char *fd)
{
	static const char kind[] = "anon_inode:[signalfd]";
	char target[sizeof(kind)] = "", name[32], info[256];

	if (readlinkat(fds, fd, target, sizeof(target)) != strlen(kind) ||
	    strcmp(target, kind) != 0)
		return 0;
	snprintf(name, sizeof(name), "fdinfo/%.10s", fd);
	task_read_file(tid, name, info, sizeof(info));
	return bits_after(info, "\nsigmask:");
}

/* This uses no opendir, since a stopped activity may hold malloc's lock. */
static u64 signalfd_masks(pid_t tid)
{
	char path[32], entries[1024] __attribute__((aligned(8)));
	const struct dirent64 *entry;
	u64 masks = 0;
	ssize_t size;
	int fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", tid);
	fds = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fds < 0)
		return 0;
	while ((size = getdents64(fds, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			entry = (void *)entries + at;
			masks |= signalfd_mask(tid, fds, entry->d_name);
		}
	}
	close(fds);
	return masks;
}

static bool is_sigwait(long number)
{
#ifdef SYS_rt_sigtimedwait_time64
	if (number == SYS_rt_sigtimedwait_time64)
		return true;
#endif
	return number == SYS_rt_sigtimedwait;
}

/* Returns the signals for which the thread sleeps in sigwait, if it does. */
static u64 awaited_signals(const struct frs_task *task)
{
	char text[256], *rest;
	u64 set = 0;
	struct iovec ours = { &set, sizeof(set) }, theirs = ours;

	task_read_file(task->tid, "syscall", text, sizeof(text));
	/* That file is closed to us once the program has changed its uid. */
	if (!*text) {
		task_read_file(task->tid, "wchan", text, sizeof(text));
		return strstr(text, "sigtimedwait") ? task->blocked : 0;
	}
	if (!is_sigwait(strtol(text, &rest, 10)))
		return 0;
	theirs.iov_base = (void *)strtoul(rest, NULL, 16);
	if (process_vm_readv(task->tid, &ours, 1, &theirs, 1, 0) < 0)
		return task->blocked;
	return set;
}

/* Only a thread that is waking from sigwait survives such a pending signal. */
static bool is_leaving_sigwait(const struct signal_state *state)
{
	return state->pending & ~(state->blocked | state->ignored |
				  state->caught | HARMLESS_SIGNALS);
}

static bool is_blocked_to_be_taken(struct frs_task *task, u64 bit, u64 blocked)
{
	note_mask(task, blocked);
	if (!(task->blocked & bit))
		task->blocked |= signalfd_masks(task->tid) & blocked;
	return task->blocked & bit;
}

static bool is_safe_by_proc(struct frs_task *task, int signal)
{
	u64 bit = SIGNAL_BIT(signal), awaited;
	struct signal_state state;

	for (int look = 0; look < LOOKS; look++) {
		if (!read_state(task->tid, &state))
			return (task->blocked | task->caught) & bit;
		/*
		 * A second signal would merge with the pending one, or follow a
		 * one-shot handler.
		 */
		if (state.pending & bit && signal < FIRST_QUEUED_SIGNAL)
			return false;
		if ((state.caught | state.ignored) & bit)
			return true;
		if (state.blocked & bit)
			return is_blocked_to_be_taken(task, bit, state.blocked);
		if (is_leaving_sigwait(&state))
			return task->blocked & bit;
		awaited = awaited_signals(task);
		task->blocked |= awaited;
		if (awaited & bit)
			return true;
		if (look && !(task->blocked & bit))
			break;
	}
	return false;
}

static bool is_safe(struct frs_task *task, int signal)
{
	struct sigaction action;

	if (HARMLESS_SIGNALS & SIGNAL_BIT(signal))
		return true;
	if (task->pid != getpid() || sigaction(signal, NULL, &action))
		return is_safe_by_proc(task, signal);
	task->caught &= ~SIGNAL_BIT(signal);
	if (action.sa_handler == SIG_DFL)
		return is_safe_by_proc(task, signal);
	task->caught |= SIGNAL_BIT(signal);
	return !(action.sa_flags & SA_RESETHAND) ||
	       is_safe_by_proc(task, signal);
}

void signal_if_safe(struct frs_task *task, int signal)
{
	if (signal && is_safe(task, signal))
		task_signal(task, signal);
}
