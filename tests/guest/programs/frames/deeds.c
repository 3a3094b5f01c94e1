// SPDX-License-Identifier: MIT
/* The words of a script that do something. */
#include <sys/eventfd.h>

#include "tests/guest/programs/frames/stage.h"

static int source = FRS_INTRSOURCE_USER, qualifier, tick_fd;

static void mark(char **args)
{
	rtmon_mark(args[0], 0);
}

static void use_timer(char **args)
{
	source = FRS_INTRSOURCE_CCTIMER;
	qualifier = number(args[0]);
}

static void use_device(char **args)
{
	int ends[2];

	if (!strcmp(args[0], "pipe"))
		MUST(pipe(ends));
	else
		ends[0] = ends[1] = MUST(eventfd(0, 0));
	source = FRS_INTRSOURCE_FD;
	qualifier = ends[0];
	tick_fd = ends[1];
}

static void unplug(char **args)
{
	close(tick_fd);
}

static void create_master(char **args)
{
	stage->current = 0;
	stage->schedulers[0] = frs_create_master(
		FIRST_CPU, source, qualifier, number(args[0]), number(args[1]));
	CHECK(current(), "no master: %s", strerror(errno));
}

static void create_slave(char **args)
{
	stage->current = 1;
	stage->schedulers[1] =
		frs_create_slave(FIRST_CPU + 1, stage->schedulers[0]);
	CHECK(current(), "no slave: %s", strerror(errno));
}

static void set_plan(char **args)
{
	struct actor *actor = actor_named(*args[0]);

	snprintf(actor->plan, sizeof(actor->plan), "%s", args[1]);
}

static unsigned int discipline(const char *letters)
{
	letters = letters ?: "";
	return (strchr(letters, 'b') ? FRS_DISC_BACKGROUND : FRS_DISC_RT) |
	       (strchr(letters, 'u') ? FRS_DISC_UNDERRUNNABLE : 0) |
	       (strchr(letters, 'o') ? FRS_DISC_OVERRUNNABLE : 0) |
	       (strchr(letters, 'c') ? FRS_DISC_CONT : 0);
}

/* ACTOR,MINOR[,DISCIPLINE] */
static void enqueue(char **args)
{
	struct actor *actor = cast(args[0]);

	if (stage->forks)
		MUST(frs_enqueue(current(), actor->tid, number(args[1]),
				 discipline(args[2])));
	else
		MUST(frs_pthread_enqueue(current(), actor->thread,
					 number(args[1]), discipline(args[2])));
}

/* ACTOR,MINOR[,BASE] */
static void insert(char **args)
{
	MUST(frs_pinsert(current(), number(args[1]), cast(args[0])->tid,
			 FRS_DISC_RT, args[2] ? cast(args[2])->tid : 0));
}

static void take_out(char **args)
{
	MUST(frs_premove(current(), number(args[1]), cast(args[0])->tid));
}

static void join(char **args)
{
	for (const char *name = args[0]; *name; name++) {
		actor_named(*name)->may_join = true;
		AWAIT(actor_named(*name)->doing != IDLING);
	}
}

static void start(char **args)
{
	MUST(frs_start(stage->schedulers[number(args[0])]));
}

static void go(char **args)
{
	for_each_actor(actor)
		actor->may_join = actor->tid;
	for_each_actor(actor) {
		AWAIT(actor->doing != IDLING);
		actor_settle(actor);
	}
	for (int i = 0; i < SCHEDULERS && stage->schedulers[i]; i++)
		MUST(frs_start(stage->schedulers[i]));
}

static void tick(char **args)
{
	if (source == FRS_INTRSOURCE_FD)
		MUST(write(tick_fd, &(uint64_t){ 1 },
			   tick_fd == qualifier ? sizeof(uint64_t) : 1));
	else
		MUST(frs_userintr(current()));
	for_each_actor(actor)
		actor->spins_at_tick = actor->spins;
}

static void set_free(char **args)
{
	actor_free(cast(args[0]));
}

/* MODE,MAXCERR[,XTIME] */
static void set_recovery(char **args)
{
	static const char *const modes[] = { "none", "inject", "stretch",
					     "steal" };
	frs_recv_info_t got, policy = { MFBERM_NOACTION, EFT_FIXED,
					number(args[1]), number(args[2]) };

	while (strcmp(modes[policy.rmode], args[0]) != 0)
		policy.rmode++;
	MUST(frs_setattr(current(), 0, 0, FRS_ATTR_RECOVERY, &policy));
	MUST(frs_getattr(stage->schedulers[0], 0, 0, FRS_ATTR_RECOVERY, &got));
	CHECK(!memcmp(&got, &policy, sizeof(got)), "another policy came back");
}

/* Swaps the controller's two, and turns sig_dequeue on. */
static void change_signals(char **args)
{
	frs_signal_info_t signals = { SIGUSR2, SIGUSR1, SIGHUP, SIGRTMIN };

	MUST(frs_setattr(current(), 0, 0, FRS_ATTR_SIGNALS, &signals));
}

static void stop(char **args)
{
	MUST(frs_stop(current()));
}

static void resume(char **args)
{
	MUST(frs_resume(current()));
}

static void destroy(char **args)
{
	MUST(frs_destroy(current()));
}

/* Leaves a zombie, which must count as dead. */
static void kill_actor(char **args)
{
	struct actor *actor = cast(args[0]);
	siginfo_t info;

	MUST(kill(actor->tid, SIGKILL));
	MUST(waitid(P_PID, actor->tid, &info, WEXITED | WNOWAIT));
	actor->doing = UNBORN;
}

const struct word deeds[] = {
	{ "mark", mark },
	{ "timer", use_timer },
	{ "device", use_device },
	{ "unplug", unplug },
	{ "master", create_master },
	{ "slave", create_slave },
	{ "plan", set_plan },
	{ "add", enqueue },
	{ "insert", insert },
	{ "remove", take_out },
	{ "join", join },
	{ "start", start },
	{ "go", go },
	{ "tick", tick },
	{ "free", set_free },
	{ "recover", set_recovery },
	{ "resignal", change_signals },
	{ "stop", stop },
	{ "resume", resume },
	{ "destroy", destroy },
	{ "kill", kill_actor },
	{},
};
