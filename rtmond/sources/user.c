// SPDX-License-Identifier: MIT
/* The source of user events: the pools of every program that has one. */
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/log/comm.h"
#include "rtmond/core/machine.h"
#include "rtmond/sources/user_mailbox.h"
#include "rtmond/sources/user_pool.h"
#include "rtmond/sources/user_report.h"

/* A thread that does nothing but log laps a default pool in about 4 ms. */
#define CALM_POLL_NS (10 * NSEC_PER_MSEC)
#define BUSY_POLL_NS (NSEC_PER_MSEC / 2)
#define BUSY_FILL 5
#define BUSY_LASTS_NS (20 * NSEC_PER_MSEC)

#define RESCAN_PAUSE_NS NSEC_PER_SEC

/* What one user's programs may ask of a recording.  Root has no limit. */
#define USER_POOL_LIMIT 1024
#define USER_BYTE_LIMIT (8ULL << 30)

/* Descriptors that pools leave for callers, the log and other sources. */
#define SPARE_DESCRIPTORS (GREETER_CALLERS + 256)

struct user_source {
	struct source source;
	struct greeter greeter;
	struct mailbox_reader mailbox;
	struct user_report report;
	ARRAY(struct pool *) pools;
	ARRAY(ino_t) corrupt; /* pools that a scan must not take up again */
	struct chunk_copies copies;
	bool started;
	bool widening;
	bool stopped;
	u64 busy_until;
	u64 next_rescan;
};

static struct user_source *to_user(const struct source *source)
{
	return container_of(source, struct user_source, source);
}

static void note_problem(struct user_source *user, const struct pool *pool,
			 const char *problem)
{
	user_report_missing(&user->report, pool->pid, pool->name, problem);
}

static void refuse_offer(struct user_source *user,
			 const struct pool_offer *offer, const char *problem)
{
	user_report_missing(&user->report, offer->pid, offer->name, problem);
}

static void drain(struct user_source *user, struct pool *pool)
{
	unsigned int fill = pool_drain(pool, &user->copies);

	user->source.fill = MAX(user->source.fill, fill);
}

static void retire(struct user_source *user, struct pool *pool)
{
	drain(user, pool);
	pool_flush(pool);
	user_report_losses(&user->report, pool);
	if (pool->corrupt) {
		note_problem(user, pool, pool->corrupt);
		*array_push(&user->corrupt) = pool->inode;
	}
	pool_close(pool);
}

static bool is_finished(const struct pool *pool)
{
	return pool->corrupt || !pool_owner_lives(pool);
}

static void retire_finished(struct user_source *user)
{
	size_t kept = 0;

	array_for_each(pool, &user->pools) {
		if (user->stopped || is_finished(*pool))
			retire(user, *pool);
		else
			user->pools.at[kept++] = *pool;
	}
	user->pools.count = kept;
}

/* The limit is raised only at need, since a command would inherit it. */
static int check_descriptors(struct user_source *user, struct error *err)
{
	rlim_t wanted = user->pools.count + SPARE_DESCRIPTORS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || wanted < limit.rlim_cur)
		return 0;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	if (MIN(wanted, 2 * user->pools.count) < limit.rlim_max)
		return 0;
	return error_set(err, -EMFILE,
			 "rtmond has too few descriptors; raise ulimit -n");
}

static int check_limits(struct user_source *user, const struct pool *new,
			struct error *err)
{
	u64 count = 1, bytes = new->size;

	array_for_each(pool, &user->pools) {
		if ((*pool)->uid == new->uid) {
			count++;
			bytes += (*pool)->size;
		}
	}
	if (new->uid && (count > USER_POOL_LIMIT || bytes > USER_BYTE_LIMIT))
		return error_set(
			err, -EDQUOT,
			"user %u is at the limit of %d pools or %llu GiB",
			new->uid, USER_POOL_LIMIT, USER_BYTE_LIMIT >> 30);
	return check_descriptors(user, err);
}

static struct pool *find_pool(const struct user_source *user, u64 inode)
{
	array_for_each(pool, &user->pools)
		if ((*pool)->inode == inode)
			return *pool;
	return NULL;
}

static bool is_known(const struct user_source *user, u64 inode)
{
	array_for_each(corrupt, &user->corrupt)
		if (*corrupt == inode)
			return true;
	return find_pool(user, inode);
}

static int admit(struct user_source *user, struct pool *pool, bool has_notes,
		 struct error *err)
{
	int ret = check_limits(user, pool, err);

	if (ret) {
		retire_finished(user);
		ret = check_limits(user, pool, err);
	}
	if (ret)
		return ret;
	pool_read_clocks(pool);
	/* Any pool that comes later is ours from its birth. */
	if (!user->started || user->widening)
		pool_skip_history(pool, &user->copies);
	ret = pool_enable(pool, err);
	if (ret)
		return ret;
	user_report_size(&user->report, pool);
	if (has_notes)
		return 0;
	/* The program may be gone by the time that we read its next event. */
	pool_scan_mappings(pool);
	return 0;
}

static bool is_producer(const struct user_source *user, const char *name)
{
	const struct recording_config *config = user->source.recording->config;

	array_for_each(pattern, &config->producers)
		if (comm_matches(*pattern, name))
			return true;
	return !config->producers.count;
}

static bool is_name_wanted(const struct user_source *user, u32 pid)
{
	char *name = machine_task_name(pid);
	bool wanted = is_producer(user, name);

	free(name);
	return wanted;
}

/* A program that has already gone is known only by what it logged. */
static bool is_wanted(struct user_source *user, struct pool *pool)
{
	const struct recording_config *config = user->source.recording->config;
	char claimed[RECORD_COMM_SIZE];
	bool wanted;

	if (!config->producers.count)
		return config->classes & CLASSES_OF_PROGRAMS;
	wanted = is_name_wanted(user, pool->pid);
	if (pool_owner_lives(pool))
		return wanted;
	pool_claimed_name(pool, &user->copies, claimed);
	return is_producer(user, claimed);
}

/* Returns whether @pool is now the source's to read. */
static bool take_pool(struct user_source *user, struct pool *pool,
		      bool has_notes)
{
	struct error err;

	if (is_known(user, pool->inode) || !is_wanted(user, pool))
		return false;
	if (admit(user, pool, has_notes, &err)) {
		note_problem(user, pool, err.text);
		return false;
	}
	return true;
}

static void take_offer(const struct pool_offer *offer, void *arg)
{
	struct user_source *user = arg;
	struct pool *pool;
	struct error err;
	bool taken;
	int ret;

	if (offer->fd < 0) {
		if (offer->greeted || !user->started)
			refuse_offer(user, offer, offer->problem);
		return;
	}
	ret = pool_open(&user->source, offer, &pool, &err);
	if (ret) {
		/*
		 * A program whose pool is found before it has a header will
		 * greet us.
		 */
		if (offer->greeted || (ret != -ENODATA && !user->started))
			refuse_offer(user, offer, err.text);
		return;
	}
	/* A program that could not greet us may have had no /proc either. */
	taken = take_pool(user, pool, offer->greeted && !offer->inode);
	if (offer->greeted)
		pool_answer(pool);
	if (!taken)
		pool_close(pool);
	else if (is_finished(pool))
		retire(user, pool);
	else
		*array_push(&user->pools) = pool;
}

static void take_notice(const struct pool_offer *notice, void *arg)
{
	struct user_source *user = arg;
	struct pool *known = find_pool(user, notice->inode);

	if (!notice->inode)
		refuse_offer(user, notice, notice->problem);
	else if (known)
		pool_answer(known);
	else
		user_scan_for_pool(notice, take_offer, user);
}

static void take_failure(const struct pool_offer *failure, void *arg)
{
	struct user_source *user = arg;

	array_for_each(pool, &user->pools)
		if ((*pool)->pid == failure->pid)
			return;
	if (!user_scan_has_exited(failure->pid) &&
	    is_name_wanted(user, failure->pid) &&
	    !user_report_has_named(&user->report, failure->pid))
		refuse_offer(user, failure, failure->problem);
}

/* The greeter takes the mailbox's wake-up, so the mailbox is read after it. */
static void receive(struct user_source *user)
{
	greeter_receive(&user->greeter, take_offer, user);
	if (!mailbox_receive(&user->mailbox, take_notice, user))
		user->greeter.overflowed = true;
}

static void set_pace(struct user_source *user, bool busy)
{
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC);

	if (busy)
		user->busy_until = now + BUSY_LASTS_NS;
	if (!user->pools.count)
		user->source.poll_ns = 0;
	else
		user->source.poll_ns = now < user->busy_until ? BUSY_POLL_NS :
								CALM_POLL_NS;
}

/* Since we already listen, a pool that the scan misses is one that greets us. */
static int user_start(struct source *source, struct error *err)
{
	struct user_source *user = to_user(source);

	user_scan_for_pools(take_offer, user);
	receive(user);
	mailbox_scan_for_failures(take_failure, user);
	user->started = true;
	set_pace(user, true);
	return 0;
}

/* A program that was turned away logs nothing until we find it. */
static void find_unheard(struct user_source *user)
{
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC);

	if (!user->greeter.overflowed ||
	    (now < user->next_rescan && !user->stopped))
		return;
	user->greeter.overflowed = false;
	user->next_rescan = now + RESCAN_PAUSE_NS;
	user_report_missing(&user->report, NO_TID, NULL,
			    "too many programs were waiting to be heard");
	user_scan_for_pools(take_offer, user);
}

static void user_poll(struct source *source)
{
	struct user_source *user = to_user(source);
	size_t known = user->pools.count;

	source->fill = 0;
	receive(user);
	find_unheard(user);
	array_for_each(pool, &user->pools)
		if (!(*pool)->corrupt)
			drain(user, *pool);
	set_pace(user, source->fill >= BUSY_FILL || user->pools.count > known);
}

static void user_flush(struct source *source)
{
	struct user_source *user = to_user(source);

	retire_finished(user);
	array_for_each(pool, &user->pools)
		pool_flush(*pool);
	chunk_copies_trim(&user->copies);
	if (user->stopped)
		user_report_finish(&user->report);
}

/* Greetings that wait hold their senders' descriptors, and dead pools memory. */
static void user_poll_urgent(struct source *source)
{
	struct user_source *user = to_user(source);

	receive(user);
	retire_finished(user);
}

void user_source_widen(struct source *source)
{
	struct user_source *user = to_user(source);

	receive(user);
	user->widening = true;
	user_scan_for_pools(take_offer, user);
	user->widening = false;
	set_pace(user, true);
}

/* A pool that is in use, and was never offered to us, has recorded nothing. */
static void report_unoffered_pool(const struct pool_offer *offer, void *arg)
{
	static const char problem[] =
		"it could not reach rtmond; bind-mount " GREETING_SYSTEM_DIR
		" for it, or start rtmond after it";
	struct user_source *user = arg;
	bool is_in_use = true;
	struct error err;
	struct pool *pool;

	if (offer->fd >= 0) {
		if (pool_open(&user->source, offer, &pool, &err))
			return;
		is_in_use = pool_is_in_use(pool);
		pool_close(pool);
	}
	/* A greeting comes before the first use, and may have come just now. */
	receive(user);
	if (is_in_use && !is_known(user, offer->inode) &&
	    !user_scan_has_exited(offer->pid) &&
	    !user_report_has_named(&user->report, offer->pid))
		refuse_offer(user, offer, problem);
}

static void user_stop(struct source *source)
{
	struct user_source *user = to_user(source);

	/* With a list of producers, a program may since have changed its name. */
	if (!source->recording->config->producers.count)
		user_scan_for_pools(report_unoffered_pool, user);
	mailbox_withdraw(&user->mailbox);
	greeter_withdraw(&user->greeter);
	receive(user);
	user->stopped = true;
	find_unheard(user);
	array_for_each(pool, &user->pools)
		pool_disable(*pool);
}

static void user_close(struct source *source)
{
	struct user_source *user = to_user(source);

	mailbox_close(&user->mailbox);
	greeter_close(&user->greeter);
	array_for_each(pool, &user->pools)
		pool_close(*pool);
	free(user->pools.at);
	free(user->copies.bytes.at);
	free(user->corrupt.at);
	user_report_free(&user->report);
	free(user);
}

int user_source_open(struct recording *recording, struct source **source,
		     struct error *err)
{
	static const struct source_ops ops = { user_start, user_poll,
					       user_flush, user_stop,
					       user_close, user_poll_urgent };
	struct user_source *user = new_zeroed(struct user_source, 1);
	int ret = greeter_open(&user->greeter, err);

	if (ret) {
		free(user);
		return ret;
	}
	user->source = (struct source){ .ops = &ops,
					.recording = recording,
					.fd = user->greeter.fd };
	user->report.source = &user->source;
	mailbox_open(&user->mailbox, &user->greeter);
	*source = &user->source;
	return 0;
}

const char *user_source_environment(const struct source *source)
{
	return to_user(source)->greeter.environment;
}
