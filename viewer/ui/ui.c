// SPDX-License-Identifier: MIT
#include "viewer/ui/ui.h"

#include <errno.h>

int ui_run(const struct ui_options *options, struct error *err)
{
	return error_set(err, -ENOSYS, "the timeline is not built yet");
}
