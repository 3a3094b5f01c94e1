// SPDX-License-Identifier: MIT
/* The words that wait and look, and so make a script's events the same anywhere. */
#include "tests/guest/programs/frames/stage.h"

static long long first_due_ns;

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

static void await_more(char **args)
{
	int length = stage->traces[0].length;

	AWAIT(stage->traces[0].length >= length + number(args[0]));
}

static frs_frame_info_t frame_now(void)
{
	frs_frame_info_t frame;

	MUST(frs_getattr(current(), 0, 0, FRS_ATTR_FRAME, &frame));
	return frame;
}

/* ACTOR: it has overrun the first frame, which is still being extended. */
static void await_extension(char **args)
{
	frs_overrun_info_t counts;

	AWAIT(!frs_getattr(current(), 0, cast(args[0])->tid, FRS_ATTR_OVERRUNS,
			   &counts) &&
	      counts.overruns);
	CHECK(!frame_now().frame, "the first frame has ended");
	first_due_ns = frame_now().due_ns;
}

static bool is_on_beat(const char *period_us)
{
	long long period_ns = number(period_us) * 1000LL;

	CHECK(period_ns, "no period");
	return !((frame_now().due_ns - first_due_ns) % period_ns);
}

/* PERIOD: a later frame is due a whole number of periods after the first. */
static void await_beat(char **args)
{
	AWAIT(frame_now().frame > 1 && is_on_beat(args[0]));
}

static void check_off_beat(char **args)
{
	AWAIT(frame_now().frame > 2);
	CHECK(!is_on_beat(args[0]), "later frames did not move");
}

/* Waits for a frame that begins after the call. */
static void await_frame(char **args)
{
	unsigned long long frame = frame_now().frame;

	AWAIT(frame_now().frame > frame);
}

static void await_file(char **args)
{
	AWAIT(!access(args[0], F_OK));
}

const struct word checks[] = {
	{ "queue", check_queue },	 { "see", see },
	{ "until", await_length },	 { "more", await_more },
	{ "held", check_held },		 { "spinning", await_spinning },
	{ "counts", check_counts },	 { "signals", check_signals },
	{ "told", check_told },		 { "ordinary", check_ordinary },
	{ "gone", check_gone },		 { "ended", check_ended },
	{ "extended", await_extension }, { "on-beat", await_beat },
	{ "off-beat", check_off_beat },	 { "next", await_frame },
	{ "file", await_file },		 {},
};
