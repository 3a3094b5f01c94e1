// SPDX-License-Identifier: MIT
/* The words of a script.  Those that wait make its events the same anywhere. */
#include <sys/eventfd.h>

#include "tests/guest/programs/frames/stage.h"

#define MAX_ARGS 5

static int source = FRS_INTRSOURCE_USER, qualifier, tick_fd;

static frs_t *current(void)
{
	return stage->schedulers[stage->current];
}

static int number(const char *text)
{
	return text ? (int)strtol(text, NULL, 10) : 0;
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

static struct actor *cast(const char *name)
{
	struct actor *actor = actor_named(*name);

	if (!actor->tid)
		actor_spawn(actor);
	return actor;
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

/* MINOR,ACTORS: waits for that length, since a death takes time to be seen. */
static void check_queue(char **args)
{
	pid_t tids[FRS_MAX_ACTIVITIES];
	int length = (int)strlen(args[1]);

	AWAIT(MUST(frs_getqueuelen(current(), number(args[0]))) == length);
	CHECK(frs_readqueue(current(), number(args[0]), tids) == length,
	      "the queue changed");
	for (int i = 0; i < length; i++)
		CHECK(tids[i] == actor_named(args[1][i])->tid,
		      "the queue is not %s", args[1]);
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

/* TEXT[,SLAVE'S]: all that each trace has gained, once nobody can add more. */
static void see(char **args)
{
	for (int i = 0; i < SCHEDULERS && args[i]; i++)
		AWAIT(stage->traces[i].length >=
		      stage->traces[i].seen + strlen(args[i]));
	for_each_actor(actor)
		actor_settle(actor);
	for (int i = 0; i < SCHEDULERS && args[i]; i++) {
		struct trace *trace = &stage->traces[i];
		const char *news = (const char *)trace->text + trace->seen;

		CHECK(!strcmp(news, args[i]), "saw %s, not %s", news, args[i]);
		trace->seen = trace->length;
	}
}

static void await_length(char **args)
{
	AWAIT(stage->traces[0].length >= number(args[0]));
}

static void set_free(char **args)
{
	actor_free(cast(args[0]));
}

/* It sleeps in the library, and has not spun once since the tick. */
static void check_held(char **args)
{
	struct actor *actor = cast(args[0]);

	AWAIT(actor_is_parked(actor));
	CHECK(actor->spins == actor->spins_at_tick, "%s ran on", args[0]);
}

static void await_spinning(char **args)
{
	struct actor *actor = cast(args[0]);
	long before = actor->spins;

	AWAIT(actor->spins != before);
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

/* ACTOR,MINOR,OVERRUNS,UNDERRUNS */
static void check_counts(char **args)
{
	frs_overrun_info_t counts;

	MUST(frs_getattr(current(), number(args[1]), cast(args[0])->tid,
			 FRS_ATTR_OVERRUNS, &counts));
	CHECK(counts.overruns == number(args[2]) &&
		      counts.underruns == number(args[3]),
	      "%u overruns, %u underruns", counts.overruns, counts.underruns);
}

/* SIGUSR2s,SIGUSR1s */
static void check_signals(char **args)
{
	/* Takes any that is pending. */
	sched_yield();
	CHECK(stage->overrun_signals == number(args[0]) &&
		      stage->underrun_signals == number(args[1]),
	      "%d of SIGUSR2, %d of SIGUSR1", stage->overrun_signals,
	      stage->underrun_signals);
}

/* ACTOR,DEQUEUES,FAREWELLS */
static void check_told(char **args)
{
	struct actor *actor = cast(args[0]);

	AWAIT(actor->dequeues >= number(args[1]) &&
	      actor->farewells >= number(args[2]));
	CHECK(actor->dequeues == number(args[1]) &&
		      actor->farewells == number(args[2]),
	      "%s got too many signals", args[0]);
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

static void check_ordinary(char **args)
{
	for (const char *name = args[0]; *name; name++)
		actor_await_gone(actor_named(*name));
}

/* Each is ordinary again, and its frs_yield or frs_join has failed. */
static void check_gone(char **args)
{
	check_ordinary(args);
	for (const char *name = args[0]; *name; name++)
		AWAIT(actor_named(*name)->doing == GONE);
}

static void check_ended(char **args)
{
	AWAIT(frs_stop(current()) && errno == ECANCELED);
}

static const struct word {
	const char *name;
	void (*obey)(char **args);
} words[] = {
	{ "timer", use_timer },
	{ "device", use_device },
	{ "unplug", unplug },
	{ "master", create_master },
	{ "slave", create_slave },
	{ "plan", set_plan },
	{ "add", enqueue },
	{ "insert", insert },
	{ "remove", take_out },
	{ "queue", check_queue },
	{ "join", join },
	{ "start", start },
	{ "go", go },
	{ "tick", tick },
	{ "see", see },
	{ "until", await_length },
	{ "free", set_free },
	{ "held", check_held },
	{ "spinning", await_spinning },
	{ "recover", set_recovery },
	{ "resignal", change_signals },
	{ "counts", check_counts },
	{ "signals", check_signals },
	{ "told", check_told },
	{ "stop", stop },
	{ "resume", resume },
	{ "destroy", destroy },
	{ "kill", kill_actor },
	{ "ordinary", check_ordinary },
	{ "gone", check_gone },
	{ "ended", check_ended },
};

void obey(const char *text)
{
	char copy[64], *rest = copy, *args[MAX_ARGS] = {};
	const char *name;

	snprintf(copy, sizeof(copy), "%s", text);
	name = strsep(&rest, "=");
	for (int i = 0; i < MAX_ARGS; i++)
		args[i] = strsep(&rest, ",");
	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		if (!strcmp(words[i].name, name)) {
			words[i].obey(args);
			return;
		}
	}
	errx(2, "there is no word %s", name);
}
