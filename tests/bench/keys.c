// SPDX-License-Identifier: MIT
/*
 * Usage: bench-keys LOG
 * Times each key up to its frame, ncurses included, on a terminal of $COLUMNS by
 * $LINES whose output is thrown away.  Each key is pressed at every zoom, from
 * the whole log to a nanosecond a column, at three places in the log.
 */
#include <err.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "viewer/ui/cursor.h"
#include "viewer/ui/keys.h"
#include "viewer/ui/screen.h"
#include "viewer/ui/terminal.h"

#define PLACES 3

static struct trial {
	const char *name;
	const char *keys;
	ARRAY(double) ms;
} trials[] = {
	{ .name = "zoom", .keys = "+-+" },
	{ .name = "pan", .keys = "LLHH" },
	{ .name = "move the cursor", .keys = "lh" },
	{ .name = "change row", .keys = "jk" },
	{ .name = "page the rows", .keys = "\006\002" },
	{ .name = "next event", .keys = ".,np" },
	{ .name = "change view", .keys = "vvv" },
	{ .name = "event list", .keys = "22" },
	{ .name = "summary", .keys = "33" },
};

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static double press(struct view *view, int key)
{
	double start = now_ms();

	keys_dispatch(view, (struct input){ .key = key });
	terminal_fit(&view->canvas);
	screen_draw(view);
	terminal_show(&view->canvas);
	return now_ms() - start;
}

static void dive(struct view *view, s64 ns)
{
	press(view, 'a');
	while (view->window.cell_ns > 2)
		for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
			cursor_to_time(view, ns);
			press(view, K_NONE);
			for (const char *key = trials[i].keys; *key; key++)
				*array_push(&trials[i].ms) = press(view, *key);
		}
}

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void report(FILE *out)
{
	struct rusage usage;

	fprintf(out, "%-18s %7s %9s %9s %9s\n", "key to frame, ms", "presses",
		"median", "99th", "worst");
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		double *ms = trials[i].ms.at;
		size_t count = trials[i].ms.count;

		if (!count)
			errx(EXIT_FAILURE, "the log is too short to zoom into");
		qsort(ms, count, sizeof(*ms), compare_times);
		fprintf(out, "%-18s %7zu %9.1f %9.1f %9.1f\n", trials[i].name,
			count, ms[count / 2], ms[count * 99 / 100],
			ms[count - 1]);
	}
	getrusage(RUSAGE_SELF, &usage);
	fprintf(out, "peak resident memory %ld MiB\n", usage.ru_maxrss / 1024);
}

static int open_all(struct view *view, const struct ui_options *options,
		    struct error *err)
{
	int ret = view_open(view, options, err);

	while (ret >= 0 && !index_status(view->index).done)
		ret = index_work(view->index, NSEC_PER_SEC, err);
	if (ret < 0)
		return ret;
	cycles_finish(view);
	ret = terminal_open(err);
	if (ret < 0)
		return ret;
	terminal_fit(&view->canvas);
	return view_start(view, err);
}

int main(int argc, char **argv)
{
	FILE *out = must(fdopen(dup(STDOUT_FILENO), "w"));
	struct ui_options options = { .path = argv[1], .file = argv[1] };
	struct error error;
	struct view view;

	if (argc != 2)
		errx(EXIT_USAGE, "usage: bench-keys LOG");
	must(freopen("/dev/null", "w", stdout));
	must(freopen("/dev/null", "r", stdin));
	setenv("TERM", "xterm-256color", true);
	setenv("LC_ALL", "C.UTF-8", true);
	if (open_all(&view, &options, &error) < 0)
		errx(EXIT_FAILURE, "%s", error.text);
	for (int place = 1; place <= PLACES; place++)
		dive(&view, model_end_ns(view.model) / (PLACES + 1) * place);
	view_close(&view);
	report(out);
	return fclose(out) ? EXIT_FAILURE : EXIT_SUCCESS;
}
