// SPDX-License-Identifier: MIT
#include "lib/base/cpulist.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "lib/base/alloc.h"

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return true;
}

static bool take_range(const char **text, unsigned long *low,
		       unsigned long *high)
{
	if (!take_number(text, low))
		return false;
	*high = *low;
	if (**text == '-') {
		++*text;
		if (!take_number(text, high) || *high < *low)
			return false;
	}
	return !**text || (*(*text)++ == ',' && **text);
}

int cpulist_parse(const char *text, cpu_set_t *set, struct error *err)
{
	unsigned long low, high;

	CPU_ZERO(set);
	for (const char *rest = text; *rest;) {
		if (!take_range(&rest, &low, &high))
			return error_set(
				err, -EINVAL,
				"'%s' is not a list of CPUs such as 0,2-3",
				text);
		if (high >= MAX_CPUS)
			return error_set(err, -ERANGE,
					 "CPU %lu is past the limit of %d CPUs",
					 high, MAX_CPUS);
		while (low <= high)
			CPU_SET(low++, set);
	}
	return 0;
}

char *cpulist_format(const cpu_set_t *set)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for_each_cpu(cpu, set) {
		if (!cpu || !CPU_ISSET(cpu - 1, set))
			fprintf(out, "%s%d", ftell(out) ? "," : "", cpu);
		else if (!CPU_ISSET(cpu + 1, set))
			fprintf(out, "-%d", cpu);
	}
	fclose(out);
	return text;
}
