// SPDX-License-Identifier: MIT
/* A damaged index, or a log that changes under one, gives no wrong answer. */
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/base/io.h"
#include "tests/unit/scene.h"
#include "lib/model/replay.h"

#define MAX_COLUMNS 40

static struct chaos chaos;

TestSuite(index_damage, .init = scene_init, .fini = scene_fini);

#define add_to_digest(digest, thing) \
	((digest) = XXH3_64bits_withSeed(&(thing), sizeof(thing), digest))

static u64 digest_place(struct chaos *dice, u64 digest)
{
	s64 end_ns = model_end_ns(scene.model);
	s64 ns = (s64)chaos_below(dice, end_ns);
	struct window window = { ns, 1 + (end_ns >> chaos_below(dice, 20)),
				 MAX_COLUMNS };
	struct row row = model_row(scene.model, chaos_below(dice, 20));
	struct event_search search = { .seq = index_seq_at(scene.index, ns),
				       .row = &row };
	struct row_state state = index_state_at(scene.index, row, ns);
	struct index_cell cells[MAX_COLUMNS];
	const struct event *event;

	index_snap(scene.index, &window);
	index_cells(scene.index, &window, &row, 1, cells);
	add_to_digest(digest, cells);
	add_to_digest(digest, state.from_ns);
	add_to_digest(digest, state.to_ns);
	index_search(scene.index, &search, END_OF_TIME);
	event = index_event(scene.index, search.seq);
	if (event) {
		add_to_digest(digest, event->record.ns);
		add_to_digest(digest, event->task);
	}
	return digest;
}

/* A sum of the answers to the same questions each time. */
static u64 digest_answers(void)
{
	struct chaos dice = { .seed = 7 };
	u64 digest = index_status(scene.index).events;

	for (int i = 0; i < 6; i++)
		digest = digest_place(&dice, digest);
	for (u32 id = 0; id < model_task_count(scene.model); id++)
		add_to_digest(digest, model_task(scene.model, id)->first_ns);
	return digest;
}

struct victim {
	int fd;
	u8 *bytes;
	size_t size;
};

static struct victim take_victim(const char *path)
{
	struct victim victim = { open(path, O_RDWR | O_CLOEXEC) };
	struct stat status;

	cr_assert_eq(fstat(victim.fd, &status), 0, "%s", path);
	victim.size = status.st_size;
	victim.bytes = must(malloc(victim.size));
	cr_assert_eq(read(victim.fd, victim.bytes, victim.size), victim.size);
	return victim;
}

static void restore_victim(struct victim *victim, const char *path)
{
	close(victim->fd);
	victim->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	cr_assert_eq(io_write_all(victim->fd, victim->bytes, victim->size), 0);
}

/* Flips a bit, cuts the file, or overwrites a stretch.  The ends get their share. */
static void harm(const struct victim *victim, int round)
{
	size_t at = chaos_below(&chaos, round % 5 ? victim->size : 8192);
	u8 flipped, zeros[8192] = {};
	const u8 *from = zeros;
	size_t size;

	at = round % 10 ? at : victim->size - 1 - at;
	size = MIN(1 + chaos_below(&chaos, sizeof(zeros)), victim->size - at);
	switch (round % 4) {
	case 0:
		cr_assert_eq(ftruncate(victim->fd, (off_t)at), 0);
		return;
	case 1:
		flipped = victim->bytes[at] ^ 1 << chaos_below(&chaos, 8);
		from = &flipped;
		size = 1;
		break;
	case 2:
		from = victim->bytes + chaos_below(&chaos, victim->size - size);
		break;
	default:
		break;
	}
	cr_assert_eq(pwrite(victim->fd, from, size, (off_t)at), size);
}

static char *path_of_kept_index(void)
{
	char *pattern = new_string("%s/rtview/*.index", scene.directory), *path;
	glob_t files;

	cr_assert_eq(glob(pattern, 0, NULL, &files), 0);
	path = must(strdup(files.gl_pathv[0]));
	globfree(&files);
	free(pattern);
	return path;
}

/* Half of the damage is done while the index is open. */
Test(index_damage, gives_no_wrong_answer_when_damaged_anywhere)
{
	int refused = 0, found_later = 0, harmless = 0;
	struct victim victim;
	char *path;
	u64 right;

	scene_play_large(&chaos);
	right = digest_answers();
	scene_close();
	path = path_of_kept_index();
	victim = take_victim(path);
	for (int round = 0; round < 120; round++) {
		bool while_open = chaos_below(&chaos, 2);
		struct error err;

		if (!while_open)
			harm(&victim, round);
		cr_assert_eq(model_open(scene.path, false, &scene.model, &err),
			     0);
		scene.index = index_open(scene.model, INDEX_CACHED);
		if (while_open)
			harm(&victim, round);
		if (!index_status(scene.index).cached)
			refused++;
		else if (digest_answers() == right &&
			 !index_is_invalid(scene.index))
			harmless++;
		else
			found_later += index_is_invalid(scene.index);
		cr_assert_eq(refused + harmless + found_later, round + 1,
			     "round %d has wrong answers", round);
		scene_close();
		restore_victim(&victim, path);
	}
	/* Damage that no question touches is not even read. */
	cr_assert(refused && found_later && harmless);
	close(victim.fd);
	free(victim.bytes);
	free(path);
}

Test(index_damage, gives_no_wrong_answer_when_the_log_is_written_over)
{
	struct victim victim;
	int noticed = 0;
	u64 right;

	chaos.seed = 8;
	scene_play_chaos(&chaos, "task,intr", 30000);
	right = digest_answers();
	victim = take_victim(scene.path);
	for (int round = 0; round < 24; round++) {
		struct replay *replay;

		scene_close();
		restore_victim(&victim, scene.path);
		scene_open(false);
		harm(&victim, round);
		cr_assert(digest_answers() == right ||
				  index_is_invalid(scene.index),
			  "round %d has wrong answers", round);
		/* As an explanation does, which shares the catalog. */
		replay = replay_new(scene.model);
		while (replay_next(replay))
			;
		replay_free(replay);
		cr_assert_eq(log_status(model_log(scene.model)).damaged_chunks,
			     0);
		noticed += index_is_invalid(scene.index);
	}
	cr_assert_gt(noticed, 12);
	close(victim.fd);
	free(victim.bytes);
}
