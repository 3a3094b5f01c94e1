// SPDX-License-Identifier: MIT
/* An activity's side: joining, waiting for its turn, yielding and being held. */
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "libfrs/scheduler.h"

/* Any other TLS model may call malloc, which the signal handler must not. */
static __thread struct {
	struct frs *frs;
	struct frs_activity *activity; /* NULL unless it has joined */
	volatile sig_atomic_t is_inside; /* it will look at its state unasked */
} self __attribute__((tls_model("initial-exec")));

/* The scheduler whose dispatcher this process last set a watcher on. */
static struct frs *_Atomic watched;

static void forget_in_child(void)
{
	self.activity = NULL;
	self.is_inside = false;
	watched = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_in_child);
}

static void take_turn(struct frs *frs, struct frs_activity *activity,
		      bool resumes)
{
	lock_take(&frs->turn, activity->task.tid);
	if (activity->state == ACTIVITY_RELEASED) {
		activity->state = ACTIVITY_RUNNING;
		activity->progress.ran = true;
		activity->is_between_jobs = false;
		log_event(DISPATCH, dispatch, IN_FRAME(frs), .resumed = resumes,
			  .background = activity->is_background);
	}
	lock_drop(&frs->turn, activity->task.tid);
}

/* Waits until the activity may run.  Returns false if it was dismissed. */
static bool await_turn(bool resumes)
{
	struct frs_activity *activity = self.activity;

	for (;;) {
		u32 state;

		/* A signal that was passed over came before this look. */
		self.is_inside = false;
		atomic_signal_fence(memory_order_seq_cst);
		state = activity->state;
		if (state == ACTIVITY_RUNNING || state == ACTIVITY_DISMISSED)
			return state == ACTIVITY_RUNNING;
		self.is_inside = true;
		if (state == ACTIVITY_RELEASED)
			take_turn(self.frs, activity, resumes);
		else if (state == ACTIVITY_PROXY)
			proxy_serve(self.frs, activity);
		else
			sync_wait(&activity->state, state, FOREVER);
	}
}

static void on_hold_signal(int signal, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	if (self.activity && !self.is_inside) {
		struct blocked_call call = self.activity->call;

		self.activity->call.is_known = false;
		blocked_call_finish(&call, context);
		await_turn(true);
	}
	errno = saved_errno;
}

void activity_install_handler(void)
{
	struct sigaction action = { .sa_sigaction = on_hold_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };

	sigaction(HOLD_SIGNAL, &action, NULL);
}

struct frs_task *activity_own_task(void)
{
	return self.activity ? &self.activity->task : NULL;
}

static void leave(void)
{
	struct frs_activity *activity = self.activity;

	/*
	 * The thread that dismissed the activity may have lacked the right to
	 * restore it.
	 */
	if (!activity->is_restored)
		task_restore_scheduling(&activity->task, &activity->before);
	prctl(PR_SET_TIMERSLACK, activity->before.timer_slack);
	self.activity = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	life_lock_drop(&activity->life);
}

static int await_dispatch(void)
{
	if (await_turn(false))
		return 0;
	leave();
	return -ECANCELED;
}

/* Returns false if its frame ended first. */
static bool end_turn(struct frs *frs, struct frs_activity *activity)
{
	bool is_running, needs_proxy = false;

	self.is_inside = true;
	lock_take(&frs->turn, activity->task.tid);
	is_running = activity->state == ACTIVITY_RUNNING;
	if (is_running) {
		log_interrupt(EV_FRAME_INTRENTRY, LEVEL_YIELD);
		log_event(YIELD, yield, IN_FRAME(frs),
			  .background = activity->is_background);
		activity->state = ACTIVITY_WAITING;
		activity->progress.yielded = true;
		activity->is_between_jobs = true;
		frame_offer_background(frs);
		needs_proxy = proxy_candidate(frs);
		log_interrupt(EV_FRAME_INTREXIT, LEVEL_YIELD);
	}
	lock_drop(&frs->turn, activity->task.tid);
	if (needs_proxy)
		group_wake_dispatcher(frs);
	return is_running;
}

int frs_yield(void)
{
	pthread_testcancel();
	if (!self.activity || self.is_inside)
		return result_of(-EINVAL);
	while (!end_turn(self.frs, self.activity) && await_turn(true))
		;
	return result_of(await_dispatch());
}

static void count_watcher(struct frs_group *group, int change)
{
	if (group->maker == getpid())
		group->makers_watchers += change;
}

/*
 * This thread outlives the controller's process, and outranks a spinning
 * activity.
 */
static void *watch_dispatcher(void *argument)
{
	struct frs *frs = argument;

	prctl(PR_SET_NAME, "frs-watch");
	life_lock_await_drop(&frs->dispatcher_life);
	group_end(frs->group, HALT_DEATH);
	count_watcher(frs->group, -1);
	return NULL;
}

static int set_watcher(struct frs *frs)
{
	int ret;

	if (frs->dispatcher.pid == getpid() || watched == frs)
		return 0;
	count_watcher(frs->group, 1);
	ret = task_spawn(watch_dispatcher, frs, frs->group->priority + 1);
	if (ret)
		count_watcher(frs->group, -1);
	else
		watched = frs;
	return ret;
}

static int check_enqueued(struct frs *frs, pid_t tid)
{
	struct locked_call call;
	int ret;

	locked_call_begin(&call, frs, false);
	ret = membership_find(frs, tid) ? 0 : -EINVAL;
	locked_call_end(&call);
	return ret;
}

static int become_member(struct frs *frs, const struct frs_task *task,
			 const struct scheduling *before)
{
	struct frs_activity *activity = membership_find(frs, task->tid);

	if (!activity || frs->group->end_cause)
		return -ECANCELED;
	/* The caller has the tid of an activity whose death is not yet noticed. */
	if (has_joined(activity))
		return -EINVAL;
	activity->task = *task;
	activity->before = *before;
	activity->priority = frs->group->priority;
	life_lock_take(&activity->life);
	activity->is_between_jobs = true;
	activity->state = ACTIVITY_WAITING;
	self.frs = frs;
	self.activity = activity;
	self.is_inside = true;
	if (!--frs->unjoined)
		group_wake_dispatcher(master_of(frs->group));
	return 0;
}

static int move_in(struct frs *frs, const struct frs_task *task)
{
	struct scheduling before;
	struct locked_call call;
	int ret = task_save_scheduling(&before);

	if (ret)
		return ret;
	task_drop_timer_slack();
	ret = task_set_priority(0, frs->group->priority) ?:
							   task_pin(0, frs->cpu);
	if (!ret) {
		locked_call_begin(&call, frs, true);
		ret = become_member(frs, task, &before);
		locked_call_end(&call);
	}
	if (ret) {
		task_restore_scheduling(task, &before);
		prctl(PR_SET_TIMERSLACK, before.timer_slack);
	}
	return ret;
}

static void accept_holds(void)
{
	sigset_t hold;

	activity_install_handler();
	sigemptyset(&hold);
	sigaddset(&hold, HOLD_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &hold, NULL);
}

/* From its end, the activity's life lock keeps the group in place. */
static int join(struct frs *frs)
{
	KEEP_GROUPS;
	struct frs_task task = task_self();
	int ret;

	if (self.activity && self.activity->state == ACTIVITY_DISMISSED)
		leave();
	ret = self.activity ? -EBUSY : group_check_running(frs);
	ret = ret ?: check_enqueued(frs, task.tid);
	ret = ret ?: set_watcher(frs);
	if (ret)
		return ret;
	rtmon_frames_prepare();
	accept_holds();
	return move_in(frs, &task);
}

int frs_join(frs_t *frs)
{
	return result_of(join(frs) ?: await_dispatch());
}
