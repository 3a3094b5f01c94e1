// SPDX-License-Identifier: MIT
#include "tests/unit/scene.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

struct scene scene;

void scene_init(void)
{
	scene = (struct scene){ .directory = "/tmp/rtmon-scene-XXXXXX" };
	cr_assert(mkdtemp(scene.directory));
	setenv("XDG_CACHE_HOME", scene.directory, true);
	snprintf(scene.path, sizeof(scene.path), "%s/log", scene.directory);
	scene.script = script_open(scene.path);
}

static int remove_one(const char *path, const struct stat *status, int type,
		      struct FTW *walk)
{
	return remove(path);
}

void scene_fini(void)
{
	scene_close();
	if (scene.script)
		script_close(scene.script);
	nftw(scene.directory, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

void scene_catch_up(void)
{
	struct error err;
	int ret;

	while ((ret = index_work(scene.index, MS, &err)))
		cr_assert_gt(ret, 0, "%s", err.text);
}

void scene_open(bool follow)
{
	struct error err;

	cr_assert_eq(model_open(scene.path, follow, &scene.model, &err), 0,
		     "%s", err.text);
	scene.index = index_open(scene.model, INDEX_CACHED);
	scene_catch_up();
}

void scene_close(void)
{
	index_close(scene.index);
	model_close(scene.model);
	scene.index = NULL;
	scene.model = NULL;
}

void scene_play(const char *lines)
{
	script_add(scene.script, "%s", lines);
	script_close(scene.script);
	scene.script = NULL;
	scene_open(false);
}

void scene_play_chaos(struct chaos *chaos, const char *classes, int records)
{
	chaos_begin(chaos, scene.script, classes);
	chaos_add(chaos, scene.script, records);
	scene_play("");
}

void scene_play_large(struct chaos *chaos)
{
	chaos->seed = 5;
	chaos_begin(chaos, scene.script, "task,intr");
	for (int i = 0; i < 8000; i++) {
		chaos_add(chaos, scene.script, 4);
		script_add(scene.script, "%" PRId64 " daemon mark name=%0500d",
			   chaos->ns, i);
	}
	scene_play("");
}
