// SPDX-License-Identifier: MIT
/* Is given three minor frames, through an installed libfrs. */
#include <err.h>
#include <sys/frs.h>

static void *count_frames(void *frs)
{
	if (frs_pthread_enqueue(frs, pthread_self(), 0,
				FRS_DISC_RT | FRS_DISC_OVERRUNNABLE |
					FRS_DISC_UNDERRUNNABLE) ||
	    frs_start(frs) || frs_join(frs) || frs_yield() || frs_yield() ||
	    frs_destroy(frs))
		err(1, "the activity");
	return NULL;
}

int main(void)
{
	frs_t *frs = frs_create_master(0, FRS_INTRSOURCE_CCTIMER, 10000, 1, 0);
	pthread_t activity;

	if (!frs)
		err(1, "frs_create_master");
	return pthread_create(&activity, NULL, count_frames, frs) ?:
		       pthread_join(activity, NULL);
}
