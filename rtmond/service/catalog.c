// SPDX-License-Identifier: MIT
/* What there is to record on this machine. */
#include <ftw.h>
#include <unistd.h>

#include "rtmond/core/classes.h"
#include "rtmond/core/machine.h"
#include "rtmond/service/session.h"
#include "rtmond/sources/module_device.h"
#include "rtmond/sources/tracefs_instance.h"
#include "rtmond/sources/user_socket.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define WALK_DESCRIPTORS 16

static void list_source(struct session *session, const char *name, u32 classes,
			const char *problem)
{
	char *list = classes_format(classes);

	send_buffer_line(&session->outgoing,
			 "item source=%s classes=%s ready=%s%s%s", name, list,
			 problem ? "no" : "yes", problem ? " reason=" : "",
			 problem ?: "");
	free(list);
}

void catalog_list_sources(struct session *session)
{
	struct error err = { "this service was started with --source none" };
	bool ready = session->source && module_device_check(&err) >= 0;

	list_source(session, "module", CLASSES_OF_KERNEL,
		    ready ? NULL : err.text);
	ready = session->source && instance_check(&err) >= 0;
	list_source(session, "tracefs", CLASSES_OF_KERNEL,
		    ready ? NULL : err.text);
	list_source(session, "user", CLASSES_OF_PROGRAMS, NULL);
	list_source(session, "sampler", BIT(CLASS_PROFILE),
		    sampler_source_check(&err) < 0 ? err.text : NULL);
}

static void list_program(const struct pool_offer *offer, void *arg)
{
	char *name = machine_task_name(offer->pid);
	struct session *session = arg;

	send_buffer_line(&session->outgoing, "item pid=%d uid=%u name=%s",
			 offer->pid, offer->uid, name);
	free(name);
	if (offer->fd >= 0)
		close(offer->fd);
}

void catalog_list_programs(struct session *session)
{
	user_scan_for_pools(list_program, session);
}

/* These are global because nftw() passes no argument of ours. */
static const char *sought;
static char *found;

static int compare_cgroup(const char *path, const struct stat *status, int kind,
			  struct FTW *place)
{
	size_t length = strlen(path);

	if (kind == FTW_D && !strncmp(path, sought, length) &&
	    !sought[length + strspn(sought + length, "/")])
		found = must(strdup(path));
	return found != NULL;
}

/* A client's path is never opened, only compared with the directories found. */
char *catalog_find_cgroup(const char *name)
{
	sought = name;
	found = NULL;
	nftw(CGROUP_ROOT, compare_cgroup, WALK_DESCRIPTORS, FTW_PHYS);
	return found;
}
