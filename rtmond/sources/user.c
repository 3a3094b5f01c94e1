// SPDX-License-Identifier: MIT
#include <errno.h>

#include "rtmond/sources/source.h"

int user_source_open(struct recording *recording, struct source **source,
		     struct error *err)
{
	return error_set(err, -ENOSYS, "user events are not implemented");
}

const char *user_source_environment(const struct source *source)
{
	return NULL;
}
