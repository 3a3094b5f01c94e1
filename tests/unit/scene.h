/* SPDX-License-Identifier: MIT */
/* A scripted log, opened as a model, in a directory that the test's end removes. */
#ifndef TESTS_SCENE_H
#define TESTS_SCENE_H

#include <criterion/criterion.h>

#include "tests/unit/chaos.h"
#include "tests/unit/script.h"
#include "viewer/index/index.h"

#define US NSEC_PER_USEC
#define MS NSEC_PER_MSEC

struct scene {
	char directory[64];
	char path[96];
	struct script *script;
	struct model *model;
	struct index *index;
};

extern struct scene scene;

/* A suite's init and fini.  The directory is the index's cache too. */
void scene_init(void);
void scene_fini(void);

/* Opens the log as it is, and indexes all of it. */
void scene_open(bool follow);
void scene_catch_up(void);
void scene_close(void);
/* Ends the script with @lines, and opens the log. */
void scene_play(const char *lines);
/* The same for a script of @records random ones. */
void scene_play_chaos(struct chaos *chaos, const char *classes, int records);
/* The log is large enough for its index to be kept. */
void scene_play_large(struct chaos *chaos);

#endif
