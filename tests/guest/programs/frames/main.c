// SPDX-License-Identifier: MIT
/*
 * Usage: frames threads|processes WORD[=ARG,...]...
 * A frame scheduler's controller, which obeys each word in turn.  The words from
 * "process" or "thread" to "die" are obeyed by a new one, which then dies.
 */
#include <sys/mman.h>

#include "tests/guest/programs/frames/stage.h"

#define PATIENCE_S 100
#define MAX_ARGS 5

struct stage *stage;
static const char *volatile word_in_hand;

static void *run(void *script);

static void count_signal(int signal)
{
	if (signal == SIGUSR1)
		stage->underrun_signals++;
	else
		stage->overrun_signals++;
}

static void give_up(int signal)
{
	errx(1, "stuck at %s, with the traces %s and %s", word_in_hand,
	     (char *)stage->traces[0].text, (char *)stage->traces[1].text);
}

static const struct word *find_word(const struct word *list, const char *name)
{
	while (list->name && strcmp(list->name, name) != 0)
		list++;
	return list->name ? list : NULL;
}

static void obey(const char *text)
{
	char copy[64], *rest = copy, *args[MAX_ARGS];
	const struct word *word;

	snprintf(copy, sizeof(copy), "%s", text);
	strsep(&rest, "=");
	for (int i = 0; i < MAX_ARGS; i++)
		args[i] = strsep(&rest, ",");
	word = find_word(deeds, copy) ?: find_word(checks, copy);
	CHECK(word, "there is no such word");
	word->obey(args);
}

/* Returns the place of "die". */
static char **run_mortal(char **words)
{
	int status;
	pid_t child;

	if (!strcmp(*words, "thread")) {
		pthread_join(spawn(run, words + 1), NULL);
	} else if ((child = MUST(fork()))) {
		MUST(waitpid(child, &status, 0));
		CHECK(WIFSIGNALED(status), "the controller failed");
	} else {
		alarm(PATIENCE_S);
		run(words + 1);
		raise(SIGKILL);
	}
	while (words[1] && strcmp(*words, "die") != 0)
		words++;
	return words;
}

static void *run(void *script)
{
	for (char **word = script; *word && strcmp(*word, "die") != 0; word++) {
		word_in_hand = *word;
		if (!strcmp(*word, "process") || !strcmp(*word, "thread"))
			word = run_mortal(word);
		else
			obey(*word);
	}
	return NULL;
}

static void say_where(int status, void *unused)
{
	if (status)
		warnx("at the word %s", word_in_hand);
}

int main(int argc, char **argv)
{
	CHECK(argc > 2, "too few arguments");
	stage = (void *)MUST(mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	stage->forks = !strcmp(argv[1], "processes");
	for_each_actor(actor)
		MUST(pipe(actor->pipe));
	pin(0);
	signal(SIGUSR1, count_signal);
	signal(SIGUSR2, count_signal);
	signal(SIGALRM, give_up);
	alarm(PATIENCE_S);
	on_exit(say_where, NULL);
	run(argv + 2);
	for_each_actor(actor)
		if (stage->forks && actor->tid)
			kill(actor->tid, SIGKILL);
	return 0;
}
