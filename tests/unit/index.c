// SPDX-License-Identifier: MIT
/* Whatever is read through the index equals a plain replay of the log. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/unit/chaos.h"
#include "tests/unit/scene.h"
#include "lib/model/catalog.h"
#include "lib/model/replay.h"

#define MAX_COLUMNS 40
#define ROWS_AT_ONCE 6

struct past {
	struct state state;
	s64 to_ns;
};

struct plain_history {
	ARRAY(struct past) stretches;
};

/* A second model, which has never seen an index or a checkpoint. */
static struct {
	struct model *model;
	ARRAY(struct event) events;
	ARRAY(s64) values; /* of each event, if it is a counter's */
	ARRAY(struct plain_history) tracks;
} plain;

static struct chaos chaos;

static void remember(u32 track, struct state state, s64 to_ns)
{
	while (plain.tracks.count <= track)
		*array_push(&plain.tracks) = (struct plain_history){};
	*array_push(&plain.tracks.at[track].stretches) =
		(struct past){ state, to_ns };
}

static void replay_plainly(void)
{
	const struct event *event;
	struct replay *replay;
	struct error err;

	cr_assert_eq(model_open(scene.path, false, &plain.model, &err), 0);
	model_review(plain.model);
	replay = replay_new(plain.model);
	do {
		event = replay_next(replay);
		array_for_each(change, &replay_step(replay)->changes)
			remember(change->track, change->before, change->ns);
		if (!event)
			break;
		*array_push(&plain.events) = *event;
		*array_push(&plain.values) =
			event->record.id == EV_COUNTER ?
				((const struct rec_counter *)event->record.data)
					->value :
				0;
	} while (true);
	for (u32 track = 0; track < model_track_count(plain.model); track++)
		remember(track, replay_state(replay, track),
			 model_end_ns(plain.model));
	replay_free(replay);
}

static void fini(void)
{
	array_for_each(track, &plain.tracks)
		free(track->stretches.at);
	free(plain.tracks.at);
	free(plain.events.at);
	free(plain.values.at);
	model_close(plain.model);
	scene_fini();
}

TestSuite(index, .init = scene_init, .fini = fini);

static struct row any_row(void)
{
	u32 count = model_row_count(plain.model);

	if (!chaos_below(&chaos, 20))
		return (struct row){ .kind = ROW_ALL };
	/* The first rows are the CPUs', and the longest lived. */
	return model_row(plain.model,
			 chaos_below(&chaos, chaos_below(&chaos, 2) ?
						     count :
						     MIN(count, 60)));
}

static s64 any_time(void)
{
	return plain.events.at[chaos_below(&chaos, plain.events.count)]
		       .record.ns +
	       (s64)chaos_below(&chaos, 3) - 1;
}

static u64 plain_seq_at(s64 ns)
{
	u64 seq = 0;

	for (u64 step = 1 << 20; step; step /= 2)
		if (seq + step <= plain.events.count &&
		    plain.events.at[seq + step - 1].record.ns < ns)
			seq += step;
	return seq;
}

struct expected {
	struct index_cell cell;
	s64 owned_ns; /* by anyone */
	ARRAY(struct past) owners; /* with to_ns for the time that each had */
};

static void expect_value(struct index_cell *cell, s64 value)
{
	cell->low = MIN(cell->low, value);
	cell->high = MAX(cell->high, value);
}

static void expect_time(struct expected *expected, struct row row,
			const struct state *state, s64 ns)
{
	expected->cell.ns[state->activity] += ns;
	if (row.kind == ROW_COUNTER && state->activity == ACT_RUNNING)
		expect_value(&expected->cell, state->who);
	if (state->who == NO_WHO || state->activity == ACT_IDLE)
		return;
	expected->owned_ns += ns;
	array_for_each(owner, &expected->owners) {
		if (owner->state.who == state->who) {
			owner->to_ns += ns;
			return;
		}
	}
	*array_push(&expected->owners) = (struct past){ *state, ns };
}

static void expect_states(struct expected *columns, const struct window *window,
			  struct row row)
{
	bool shows_losses = row.kind == ROW_INTERRUPTS || row.kind == ROW_LEVEL;

	for (u32 track = 0; track < plain.tracks.count; track++) {
		bool own = row_has_track(plain.model, row, track);

		if (!own &&
		    !(shows_losses && track == plain.model->cpu_tracks[row.id]))
			continue;
		array_for_each(past, &plain.tracks.at[track].stretches) {
			s64 from = MAX(past->state.since_ns, window->from_ns);

			if (past->state.activity == ACT_NONE ||
			    (!own && past->state.activity != ACT_LOST))
				continue;
			for (s64 column =
				     (from - window->from_ns) / window->cell_ns;
			     from < past->to_ns && column < window->columns;
			     column++) {
				s64 to = MIN(past->to_ns,
					     window->from_ns +
						     (column + 1) *
							     window->cell_ns);

				expect_time(&columns[column], row, &past->state,
					    to - from);
				from = to;
			}
		}
	}
}

static void expect_events(struct expected *columns, const struct window *window,
			  struct row row)
{
	u64 end = plain_seq_at(window->from_ns +
			       window->cell_ns * window->columns);

	for (u64 seq = plain_seq_at(window->from_ns); seq < end; seq++) {
		const struct event *event = &plain.events.at[seq];
		struct index_cell *cell =
			&columns[(event->record.ns - window->from_ns) /
				 window->cell_ns]
				 .cell;

		if (!row_has_event(plain.model, row, event))
			continue;
		cell->events++;
		record_set_add(&cell->kinds, event->record.id);
		if (row.kind == ROW_COUNTER)
			expect_value(cell, plain.values.at[seq]);
		else if (event->duration_ns != NO_TIME &&
			 (row_is_lane(row.kind) || row.kind == ROW_FRAMES ||
			  (row.kind != ROW_TASK &&
			   event->record.id == EV_INTREXIT)))
			expect_value(cell, event->duration_ns);
	}
}

static bool owner_is_right(const struct expected *expected,
			   const struct index_cell *cell)
{
	s64 most = 0, its = 0;

	array_for_each(owner, &expected->owners) {
		most = MAX(most, owner->to_ns);
		its = owner->state.who == cell->who ? owner->to_ns : its;
	}
	if (expected->owners.count <= 4)
		return its == most && cell->who_ns == most;
	return its && cell->who_ns <= its &&
	       its >= most - expected->owned_ns / 5;
}

static void compare_row(const struct window *window, struct row row,
			const struct index_cell *cells)
{
	struct expected columns[MAX_COLUMNS] = {};

	for (unsigned int i = 0; i < window->columns; i++)
		columns[i].cell = (struct index_cell){ .low = INT64_MAX,
						       .high = INT64_MIN };
	expect_states(columns, window, row);
	expect_events(columns, window, row);
	for (unsigned int i = 0; i < window->columns; i++) {
		struct index_cell *want = &columns[i].cell;
		const char *wrong = NULL;

		if (want->low > want->high)
			want->low = want->high = 0;
		if (memcmp(want->ns, cells[i].ns, sizeof(want->ns)) != 0)
			wrong = "times";
		else if (want->events != cells[i].events ||
			 memcmp(&want->kinds, &cells[i].kinds,
				sizeof(want->kinds)) != 0)
			wrong = "events";
		else if (want->low != cells[i].low ||
			 want->high != cells[i].high)
			wrong = "range";
		else if (row.kind != ROW_COUNTER &&
			 !owner_is_right(&columns[i], &cells[i]))
			wrong = "owner";
		if (wrong)
			cr_assert_fail(
				"wrong %s: row %d/%u/%u, column %u of %" PRId64
				" ns from %" PRId64,
				wrong, row.kind, row.id, row.sub, i,
				window->cell_ns, window->from_ns);
		free(columns[i].owners.at);
	}
}

static void compare_window(void)
{
	struct window window = { .columns =
					 1 + chaos_below(&chaos, MAX_COLUMNS) };
	struct index_cell cells[ROWS_AT_ONCE * MAX_COLUMNS];
	struct row rows[ROWS_AT_ONCE];

	window.cell_ns =
		1 + (s64)chaos_below(&chaos, 1 + (model_end_ns(plain.model) >>
						  chaos_below(&chaos, 24)));
	window.from_ns =
		any_time() -
		(s64)chaos_below(&chaos, window.cell_ns * window.columns);
	if (chaos_below(&chaos, 2))
		index_snap(scene.index, &window);
	for (int i = 0; i < ROWS_AT_ONCE; i++)
		rows[i] = any_row();
	index_cells(scene.index, &window, rows, ROWS_AT_ONCE, cells);
	for (size_t i = 0; i < ROWS_AT_ONCE; i++)
		compare_row(&window, rows[i], cells + i * window.columns);
}

static void compare_stretch(void)
{
	struct row row = any_row();
	u32 track = row_own_track(plain.model, row);
	s64 ns = any_time();
	struct row_state got = index_state_at(scene.index, row, ns);

	if (track == NO_TRACK)
		return;
	array_for_each(past, &plain.tracks.at[track].stretches)
		if (past->state.since_ns <= ns && ns < past->to_ns)
			cr_assert(got.from_ns == past->state.since_ns &&
					  got.to_ns == past->to_ns &&
					  got.who == past->state.who &&
					  got.activity == past->state.activity,
				  "track %u at %" PRId64, track, ns);
}

static void compare_event(void)
{
	s64 ns = any_time();
	u64 seq = plain_seq_at(ns);
	const struct event *got, *want = &plain.events.at[seq];

	cr_assert_eq(index_seq_at(scene.index, ns), seq);
	got = index_event(scene.index, seq);
	if (seq == plain.events.count) {
		cr_assert_null(got);
		return;
	}
	cr_assert(got->seq == seq && got->record.ns == want->record.ns &&
			  *(const u8 *)got->record.data == want->record.id &&
			  got->record.pid == want->record.pid &&
			  got->task == want->task &&
			  got->other == want->other &&
			  got->track == want->track && got->who == want->who &&
			  got->duration_ns == want->duration_ns,
		  "event %" PRIu64, seq);
}

static bool is_odd(const struct event *event, void *arg)
{
	return event->seq % 2;
}

static void compare_search(void)
{
	struct row row = any_row();
	struct record_set kinds = {};
	struct event_search search = { .seq = plain_seq_at(any_time()),
				       .backward = chaos_below(&chaos, 2),
				       .row = &row,
				       .kinds = &kinds,
				       .accept = is_odd };
	enum search_result result;
	u64 seq = search.seq = MIN(search.seq, plain.events.count - 1);

	for (int i = 0; i < 2; i++)
		record_set_add(
			&kinds,
			plain.events.at[chaos_below(&chaos, plain.events.count)]
				.record.id);
	while (seq < plain.events.count &&
	       !(seq % 2 &&
		 record_set_has(&kinds, plain.events.at[seq].record.id) &&
		 row_has_event(plain.model, row, &plain.events.at[seq])))
		seq += search.backward ? -1 : 1;
	while ((result = index_search(scene.index, &search, 0)) ==
	       SEARCH_UNFINISHED)
		;
	cr_assert_eq(result,
		     seq < plain.events.count ? SEARCH_FOUND : SEARCH_NONE);
	cr_assert(result == SEARCH_NONE || search.seq == seq);
}

static void compare_catalogs(void)
{
	cr_assert_eq(index_status(scene.index).events, plain.events.count);
	cr_assert_eq(model_row_count(scene.model),
		     model_row_count(plain.model));
	cr_assert_eq(model_task_count(scene.model),
		     model_task_count(plain.model));
	for (u32 id = 0; id < model_task_count(plain.model); id++) {
		const struct task *got = model_task(scene.model, id),
				  *want = model_task(plain.model, id);
		s64 ns = any_time();

		if (got->tid != want->tid || got->pid != want->pid ||
		    got->prio != want->prio || got->gone_ns != want->gone_ns ||
		    strcmp(model_task_name(scene.model, id, ns) ?: "",
			   model_task_name(plain.model, id, ns) ?: "") != 0)
			cr_assert_fail("task %u", id);
	}
}

static void compare(int rounds)
{
	if (!plain.model)
		replay_plainly();
	while (rounds--) {
		compare_window();
		compare_stretch();
		compare_event();
		compare_search();
	}
	compare_catalogs();
}

Test(index, equals_a_plain_replay)
{
	chaos.seed = 1;
	scene_play_chaos(&chaos, "task,intr", 120000);
	compare(80);
}

Test(index, equals_a_plain_replay_without_the_task_class)
{
	chaos.seed = 2;
	scene_play_chaos(&chaos, "intr", 50000);
	compare(30);
}

Test(index, equals_a_plain_replay_of_a_damaged_log)
{
	FILE *file;

	chaos.seed = 3;
	scene_play_chaos(&chaos, "task,intr", 60000);
	scene_close();
	file = fopen(scene.path, "r+");
	fseek(file, 200000, SEEK_SET);
	fputs("damage", file);
	fclose(file);
	cr_assert_eq(truncate(scene.path, 600000), 0);
	scene_open(false);
	cr_assert_eq(index_status(scene.index).damaged_chunks, 1);
	compare(30);
}

/* Looking at it meanwhile must leave no trace. */
Test(index, equals_a_plain_replay_after_following)
{
	struct row all = { .kind = ROW_ALL };
	struct index_cell cell;

	chaos.seed = 4;
	chaos_begin(&chaos, scene.script, "task,intr");
	scene_open(true);
	cr_assert_eq(index_status(scene.index).events, 0);
	for (int tid = 1; tid <= 24; tid++)
		script_add(scene.script, "0 note task tid=%d pid=%d", tid, tid);
	for (int round = 0; round < 30; round++) {
		chaos_add(&chaos, scene.script,
			  1 + (int)chaos_below(&chaos, 4000));
		script_add(scene.script, "%" PRId64 " flush", ++chaos.ns);
		scene_catch_up();
		cr_assert_eq(index_status(scene.index).indexed_ns, chaos.ns);
		index_cells(scene.index, &(struct window){ 1, chaos.ns - 2, 1 },
			    &all, 1, &cell);
		cr_assert_not_null(index_event(
			scene.index, index_status(scene.index).events - 1));
	}
	script_add(scene.script, "%" PRId64 " end", chaos.ns + 1);
	scene_catch_up();
	compare(30);
}

static void reopen(bool cached)
{
	scene_close();
	scene_open(false);
	cr_assert_eq(index_status(scene.index).cached, cached);
}

Test(index, is_kept_until_the_log_or_the_file_changes)
{
	char pattern[128];
	glob_t files;

	/* A directory's name is no pattern. */
	snprintf(pattern, sizeof(pattern), "%s/[cache]", scene.directory);
	setenv("XDG_CACHE_HOME", pattern, true);
	scene_play_large(&chaos);
	cr_assert_not(index_status(scene.index).cached);
	reopen(true);
	compare(20);

	snprintf(pattern, sizeof(pattern), "%s/*/rtview/*", scene.directory);
	cr_assert_eq(glob(pattern, 0, NULL, &files), 0);
	cr_assert_eq(truncate(files.gl_pathv[0], 4096), 0);
	globfree(&files);
	reopen(false);
	reopen(true);

	/* The index of the log as it was must go. */
	cr_assert_eq(
		truncate(scene.path,
			 (off_t)log_status(model_log(scene.model)).file_size -
				 1),
		0);
	reopen(false);
	scene_close();
	cr_assert_eq(glob(pattern, 0, NULL, &files), 0);
	cr_assert_eq(files.gl_pathc, 1);
	globfree(&files);
}

Test(index, needs_no_cache_directory)
{
	setenv("XDG_CACHE_HOME", scene.path, true);
	scene_play_large(&chaos);
	reopen(false);
	compare(5);
}

Test(index, goes_on_in_memory_when_the_cache_is_full)
{
	struct rlimit limit;

	scene_play_large(&chaos);
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	for (limit.rlim_cur = 1000; limit.rlim_cur < 400000;
	     limit.rlim_cur *= 7) {
		setrlimit(RLIMIT_FSIZE, &limit);
		index_close(scene.index);
		scene.index = index_open(scene.model, INDEX_REBUILT);
		scene_catch_up();
		compare(5);
		reopen(false);
	}
}

Test(index, of_a_damaged_log_is_kept_too)
{
	int fd;

	scene_play_large(&chaos);
	scene_close();
	fd = open(scene.path, O_WRONLY | O_CLOEXEC);
	cr_assert_eq(pwrite(fd, "damage", 6, 200000), 6);
	close(fd);
	scene_open(false);
	reopen(true);
	compare(20);
	cr_assert_eq(index_status(scene.index).damaged_chunks, 1);
	cr_assert_not(index_is_invalid(scene.index));
}
