/* SPDX-License-Identifier: MIT */
/* The logs that a folder stands for. */
#ifndef INPUT_FOLDER_H
#define INPUT_FOLDER_H

#include "lib/base/alloc.h"
#include "lib/base/error.h"

/* The list owns its strings. */
struct file_names {
	char **at;
	size_t count;
	size_t capacity;
};

/* Adds to @names the logs in the folder @name, or @name itself if it is one log or trace. */
int folder_list_logs(const char *name, struct file_names *names,
		     struct error *err);

#endif
