// SPDX-License-Identifier: MIT
/* All that a client says to the service.  Its recordings have no source. */
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "rtmond/service/session.h"
#include "tests/fuzz/fuzz.h"

/* The linker's --wrap puts these in place of what would look at the machine. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_recorder_open(struct recorder *recorder,
			 const struct recording_config *config,
			 struct error *err);
typeof(__real_recorder_open) __wrap_recorder_open;
typeof(sampler_source_check) __wrap_sampler_source_check;
typeof(user_source_widen) __wrap_user_source_widen;

int __wrap_recorder_open(struct recorder *recorder,
			 const struct recording_config *config,
			 struct error *err)
{
	((struct recording_config *)config)->classes = 0;
	return __real_recorder_open(recorder, config, err);
}

int __wrap_sampler_source_check(struct error *err)
{
	return 0;
}

void __wrap_user_source_widen(struct source *source)
{
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *discard_answers(void *fd)
{
	char answers[4096];

	while (read(*(int *)fd, answers, sizeof(answers)) > 0)
		;
	return NULL;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const char farewell[] = "\nstop\n";
	struct clients clients = {};
	int no_signals = eventfd(0, 0), ends[2];
	pthread_t client;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 ||
	    io_write_all(ends[0], data, size) < 0 ||
	    io_write_all(ends[0], farewell, strlen(farewell)) < 0 ||
	    shutdown(ends[0], SHUT_WR) < 0 ||
	    pthread_create(&client, NULL, discard_answers, ends))
		abort();
	session_run(ends[1], no_signals, &clients, clients.at, SOURCE_NONE);
	shutdown(ends[1], SHUT_RDWR);
	pthread_join(client, NULL);
	closefrom(no_signals);
	return 0;
}
