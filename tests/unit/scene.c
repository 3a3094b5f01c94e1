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
