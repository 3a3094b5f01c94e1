// SPDX-License-Identifier: MIT
/*
 * Equal events in quick succession are a burst.  An event is a copy if its
 * instance has so far had fewer of the burst's events than the log has.
 *
 * No file says which clock an instance has.  But an instance that has the events
 * of another, at other times, has another clock, and cannot share a log with it.
 */
#include "convert/import/repeats.h"

#include <xxhash.h>

#include "lib/base/cpulist.h"
#include "lib/base/map.h"

#define MOST_INSTANCES 16
/* Copies are this close, unless an interrupt or a hypervisor comes between them. */
#define CLOSE_NS (100 * NSEC_PER_USEC)
/* Copies may be this far apart, if their CPU has not switched tasks meanwhile. */
#define FAR_NS NSEC_PER_SEC
/* Only copies this close are taken as a sign of one clock. */
#define PROMPT_NS (25 * NSEC_PER_USEC)
/* An event that recurs sooner may be close to an equal one by chance. */
#define RARE_NS (5 * CLOSE_NS)
#define GENERATION_SIZE (32 * 1024UL)
/* The limits of an instance's score, at which its clock is taken as known. */
#define SAME_CLOCK 2
#define OTHER_CLOCK (-8)

struct burst {
	u64 ns; /* of its first event */
	u32 switches; /* its CPU's count, after its last admitted event */
	u16 admitted;
	u16 counts[MOST_INSTANCES];
	u8 first_holder; /* the first of the instances that ever had such an event */
	u8 opener; /* the instance that had the burst's first event */
	bool is_rare;
};

/* The latest burst of each key.  Of two generations, the older is forgotten. */
struct generation {
	ARRAY(struct burst) bursts;
	struct map places;
};

struct seen_instance {
	u16 number;
	/* Up for an event that another had at that time; down if at another time. */
	int score;
	u64 left_out; /* events that are in the log from no instance */
};

struct repeats {
	struct seen_instance
		instances[MOST_INSTANCES]; /* in order of appearance */
	unsigned int instance_count;
	u64 past_limit; /* events of further instances */
	u64 events;
	struct generation young;
	struct generation old;
	u32 switches[MAX_CPUS];
	u64 skimmed[MAX_CPUS]; /* the sketch of a last event that has no burst, or 0 */
};

struct repeats *repeats_new(void)
{
	return new_zeroed(struct repeats, 1);
}

static void free_generation(struct generation *generation)
{
	free(generation->bursts.at);
	map_free(&generation->places);
}

void repeats_free(struct repeats *repeats)
{
	free_generation(&repeats->young);
	free_generation(&repeats->old);
	free(repeats);
}

static u64 sketch_of(const struct ftrace_event *event)
{
	return XXH3_64bits_withSeed(event->name, strlen(event->name),
				    (u64)event->cpu << 32 | event->tid);
}

/* Each instance reads these from a task that another CPU may be changing. */
static bool is_volatile(const struct ftrace_field *field)
{
	static const char *const names[] = { "comm",	   "prio",
					     "target_cpu", "prev_comm",
					     "prev_prio",  "prev_state",
					     "next_comm",  "next_prio" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (*field->name == *names[i] && !strcmp(field->name, names[i]))
			return true;
	return false;
}

static u64 key_of(const struct ftrace_event *event)
{
	u64 key = sketch_of(event);

	for (const struct ftrace_field *field = event->fields;
	     field < event->fields + event->count; field++) {
		if (is_volatile(field))
			continue;
		key = field->text ?
			      XXH3_64bits_withSeed(field->text,
						   strlen(field->text), key) :
			      XXH3_64bits_withSeed(&field->number, sizeof(u64),
						   key);
	}
	return key;
}

/* Returns MOST_INSTANCES for an instance that is past the limit. */
static unsigned int rank_of(struct repeats *repeats, u16 number)
{
	unsigned int rank = 0;

	while (rank < repeats->instance_count &&
	       repeats->instances[rank].number != number)
		rank++;
	if (rank == repeats->instance_count && rank < MOST_INSTANCES)
		repeats->instances[repeats->instance_count++].number = number;
	return rank;
}

static void age(struct repeats *repeats)
{
	struct generation spare = repeats->old;

	spare.bursts.count = 0;
	map_clear(&spare.places);
	repeats->old = repeats->young;
	repeats->young = spare;
}

/* For a new key, it returns a burst with no events. */
static struct burst *burst_of(struct repeats *repeats, u64 key)
{
	struct generation *young = &repeats->young;
	struct burst burst = { .first_holder = MOST_INSTANCES };
	u32 place = map_get(&young->places, key);

	if (place != MAP_NONE)
		return &young->bursts.at[place];
	place = map_get(&repeats->old.places, key);
	if (place != MAP_NONE)
		burst = repeats->old.bursts.at[place];
	if (young->bursts.count == GENERATION_SIZE)
		age(repeats);
	map_put(&young->places, key, young->bursts.count);
	*array_push(&young->bursts) = burst;
	return &young->bursts.at[young->bursts.count - 1];
}

static u64 distance(const struct burst *burst, const struct ftrace_event *event)
{
	return MAX(event->ns, burst->ns) - MIN(event->ns, burst->ns);
}

static bool is_in_burst(const struct repeats *repeats,
			const struct burst *burst,
			const struct ftrace_event *event, unsigned int rank)
{
	if (!burst->counts[burst->opener] || burst->counts[rank] == UINT16_MAX)
		return false;
	if (distance(burst, event) <= CLOSE_NS)
		return true;
	return distance(burst, event) <= FAR_NS &&
	       burst->counts[rank] < burst->admitted &&
	       burst->switches == repeats->switches[event->cpu];
}

static void open_burst(struct burst *burst, const struct ftrace_event *event,
		       unsigned int rank)
{
	*burst = (struct burst){
		.ns = event->ns,
		.first_holder = MIN(burst->first_holder, rank),
		.opener = rank,
		.is_rare = distance(burst, event) > RARE_NS,
	};
}

static void add_score(struct seen_instance *instance, int points)
{
	if (instance->score < SAME_CLOCK)
		instance->score = MAX(instance->score + points, OTHER_CLOCK);
}

/*
 * Credits the later of two instances that had an event at one time.  If that one
 * opened the burst, it has lost a point too soon, and its event is not missing.
 */
static void note_agreement(struct repeats *repeats, const struct burst *burst,
			   const struct ftrace_event *event, unsigned int rank)
{
	struct seen_instance *later =
		&repeats->instances[MAX(rank, burst->opener)];
	bool was_left_out = !burst->admitted && burst->opener > rank;

	later->left_out -= was_left_out;
	if (burst->is_rare)
		add_score(later,
			  (distance(burst, event) <= PROMPT_NS) + was_left_out);
}

/* An event that an earlier instance had, but not at this time, is a stray. */
static bool is_on_other_clock(struct seen_instance *instance,
			      const struct burst *burst, unsigned int rank)
{
	bool is_stray = burst->first_holder < rank &&
			!burst->counts[burst->first_holder];

	if (instance->score >= SAME_CLOCK)
		return false;
	if (is_stray && burst->is_rare)
		add_score(instance, -1);
	return is_stray || instance->score == OTHER_CLOCK;
}

static bool admit(struct repeats *repeats, const struct ftrace_event *event,
		  unsigned int rank)
{
	struct burst *burst = burst_of(repeats, key_of(event));
	struct seen_instance *instance = &repeats->instances[rank];

	if (!is_in_burst(repeats, burst, event, rank))
		open_burst(burst, event, rank);
	else if (!burst->counts[rank] && distance(burst, event) <= CLOSE_NS)
		note_agreement(repeats, burst, event, rank);
	burst->first_holder = MIN(burst->first_holder, rank);
	if (++burst->counts[rank] <= burst->admitted)
		return false;
	if (is_on_other_clock(instance, burst, rank)) {
		instance->left_out += burst->counts[rank] == 1 ||
				      instance->score == OTHER_CLOCK;
		return false;
	}
	burst->admitted++;
	repeats->switches[event->cpu] += !strcmp(event->name, "sched_switch");
	burst->switches = repeats->switches[event->cpu];
	return true;
}

/* Most traces have one instance, so after a while its events are only skimmed. */
bool repeats_admit(struct repeats *repeats, const struct ftrace_event *event)
{
	unsigned int rank = rank_of(repeats, event->instance);
	u64 skimmed = repeats->skimmed[event->cpu];

	if (repeats->instance_count == 1 &&
	    ++repeats->events > GENERATION_SIZE) {
		repeats->skimmed[event->cpu] = sketch_of(event);
		return true;
	}
	if (rank == MOST_INSTANCES) {
		repeats->past_limit++;
		return false;
	}
	repeats->skimmed[event->cpu] = 0;
	if (rank && skimmed && skimmed == sketch_of(event))
		return false;
	return admit(repeats, event, rank);
}

void repeats_report(const struct repeats *repeats, struct import *import)
{
	u64 left_out = 0;

	for (unsigned int rank = 0; rank < repeats->instance_count; rank++)
		if (repeats->instances[rank].score < SAME_CLOCK)
			left_out += repeats->instances[rank].left_out;
	if (left_out)
		import_flaw(
			import,
			"has instances with equal events at different times, so their clocks seem to differ: %" PRIu64
			" or more events are left out; give each instance the same clock with -C",
			left_out);
	if (repeats->past_limit)
		import_flaw(import,
			    "has more than %d instances: the %" PRIu64
			    " events of the others are left out",
			    MOST_INSTANCES, repeats->past_limit);
}
