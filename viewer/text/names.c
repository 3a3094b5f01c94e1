// SPDX-License-Identifier: MIT
#include "viewer/text/names.h"

#include <string.h>

#define FIRST_KERNEL_ERRNO 512

/* Programs never see these, but the tracepoint does. */
static const char *const kernel_errnos[] = {
	"ERESTARTSYS", "ERESTARTNOINTR",	"ERESTARTNOHAND",
	"ENOIOCTLCMD", "ERESTART_RESTARTBLOCK",
};

const char *errno_name(u64 number)
{
	if (number - FIRST_KERNEL_ERRNO < ARRAY_SIZE(kernel_errnos))
		return kernel_errnos[number - FIRST_KERNEL_ERRNO];
	return number && number < FIRST_KERNEL_ERRNO ?
		       strerrorname_np((int)number) :
		       NULL;
}
