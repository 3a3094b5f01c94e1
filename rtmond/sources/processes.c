// SPDX-License-Identifier: MIT
#include "rtmond/sources/processes.h"

#include <dirent.h>

#include "rtmond/sources/module_notes.h"

/* A process makes one recording at most. */
static int module_device = -1;

void processes_use_module(int device)
{
	module_device = device;
}

void processes_for_each(process_fn *fn, void *arg)
{
	struct dirent *entry;
	DIR *proc;

	if (module_device >= 0) {
		module_notes_list_processes(module_device, fn, arg);
		return;
	}
	proc = opendir("/proc");
	if (!proc)
		return;
	while ((entry = readdir(proc))) {
		long pid = strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			fn((pid_t)pid, arg);
	}
	closedir(proc);
}
