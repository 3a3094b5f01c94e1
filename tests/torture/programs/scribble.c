// SPDX-License-Identifier: MIT
/* scribble SEED: fills its own pool with more and more garbage, as rtmond reads it. */
#include <string.h>
#include "tests/guest/programs/workload.h"

#define ROUNDS 20
#define PAGE 4096

static size_t find_pool(unsigned char **pool)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512], *end;

	while (maps && fgets(line, sizeof(line), maps)) {
		if (!strstr(line, "memfd:") || !strstr(line, " rw-s "))
			continue;
		fclose(maps);
		*pool = (void *)strtoul(line, &end, 16);
		return strtoul(end + 1, NULL, 16) - (uintptr_t)*pool;
	}
	errx(1, "no pool");
}

int main(int argc, char **argv)
{
	unsigned char *pool;
	size_t size;

	srandom(atoi(argv[1]));
	fact("main", getpid());
	for (int i = 0; i < 20000; i++)
		rtmon_log_user_tstamp(9, i, 0, 0, 0);
	size = find_pool(&pool);
	for (int round = 0; round < ROUNDS; round++) {
		for (size_t page = 0; page < size; page += PAGE)
			for (int i = 0; i < 1 << round / 2; i++)
				pool[page + random() % PAGE] = random();
		usleep(200000);
	}
	fact("pages", (long long)size / PAGE);
	/* The library's own way out would trust the pool. */
	_exit(0);
}
