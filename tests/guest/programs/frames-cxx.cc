// SPDX-License-Identifier: MIT
// The frame scheduler from C++: prints how many frames a std::thread was given.
#include <cstdio>
#include <future>
#include <sys/frs.h>
#include <thread>

int main()
{
	frs_t *frs = frs_create_master(1, FRS_INTRSOURCE_CCTIMER, 20000, 1, 0);
	std::promise<void> enqueued;
	int frames = 0;
	std::thread activity([&] {
		enqueued.get_future().wait();
		for (int ret = frs_join(frs); !ret; ret = frs_yield())
			if (++frames == 5)
				frs_destroy(frs);
	});

	frs_pthread_enqueue(frs, activity.native_handle(), 0,
			    FRS_DISC_RT | FRS_DISC_OVERRUNNABLE |
				    FRS_DISC_UNDERRUNNABLE);
	enqueued.set_value();
	frs_start(frs);
	activity.join();
	std::printf("%d frames\n", frames);
}
