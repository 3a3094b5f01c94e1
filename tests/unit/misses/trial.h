/* SPDX-License-Identifier: MIT */
/* One seed's run, the log that is made of it, and the checks that any reply must pass. */
#ifndef TESTS_MISSES_TRIAL_H
#define TESTS_MISSES_TRIAL_H

#include "tests/unit/misses/ask.h"
#include "tests/unit/misses/logs.h"

/* The events that mark a cycle's ends are this close to the true moments. */
#define MARK_ERROR_NS (5 * US)
#define NO_DEADLINE 0

struct trial {
	u64 seed;
	struct chaos chaos;
	struct scenario scenario;
	struct simulation sim;
	const struct thread_spec *victim;
	const struct true_cycle *worst;
	s64 median_ns;

	const char *keep_directory; /* or NULL */
	const char *scratch_path;
	const char *log_name;
	char *path;
	struct coverage coverage;

	struct text options; /* for the next question */
	char *question;
	s64 deadline_ns;
	struct reply reply;
	bool check_failed; /* only a check's first failure is printed */
	bool failed;
};

static inline s64 true_response_ns(const struct true_cycle *cycle)
{
	return cycle->end_ns - cycle->release_ns;
}

/* A refusal counts as "cannot tell". */
static inline s64 reply_unusual(const struct reply *reply)
{
	return reply->answers.count ? reply->answers.at->unusual : JSON_NULL;
}

void trial_begin(struct trial *trial, u64 seed, const char *scratch_path,
		 const char *keep_directory);
void trial_end(struct trial *trial);

/* Makes the log that the next questions are about. */
void trial_write_log(struct trial *trial, const char *name,
		     const struct coverage *coverage);
/* Asks with trial->options, which it clears, and checks the figures of the reply. */
void trial_ask(struct trial *trial, s64 deadline_ns);
/* The same, with the victim's tid for the only option. */
void trial_ask_of_victim(struct trial *trial, s64 deadline_ns);
void trial_fail(struct trial *trial, const char *format, ...) __printf(2, 3);

/* How far a whole log's figure for the response of @cycle may be from the truth. */
s64 trial_error_ns(const struct trial *trial, const struct true_cycle *cycle);
/* Whether a response is so far over the median that only a delay explains it. */
bool trial_is_delayed(const struct trial *trial, s64 response_ns);
/* The reply's count for the victim, or JSON_NULL if it is not ranked. */
s64 trial_victim_missed(const struct trial *trial);

void trial_expect_no_all_clear(struct trial *trial, const char *because);
void trial_expect_not_late(struct trial *trial);
/* Asks again, with a deadline just under the response that the reply gave. */
void trial_expect_response_is_counted(struct trial *trial);

#endif
