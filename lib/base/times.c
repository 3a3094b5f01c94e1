// SPDX-License-Identifier: MIT
#include "lib/base/times.h"

#include <ctype.h>

#include "lib/base/alloc.h"

bool parse_seconds(const char *text, s64 *ns)
{
	const s64 most_seconds = INT64_MAX / NSEC_PER_SEC / 4;
	s64 seconds = 0, place = NSEC_PER_SEC, fraction = 0;
	bool digits = false;

	for (; isdigit((u8)*text) && seconds <= most_seconds; digits = true)
		seconds = 10 * seconds + (*text++ - '0');
	if (*text == '.')
		for (text++; isdigit((u8)*text); digits = true)
			fraction += (place /= 10) * (*text++ - '0');
	if (!digits || *text || seconds > most_seconds)
		return false;
	*ns = seconds * NSEC_PER_SEC + fraction;
	return true;
}

bool parse_duration(const char *text, s64 *ns)
{
	static const struct {
		const char *name;
		s64 times, over;
	} units[] = { { "", 1, 1 },
		      { "h", 3600, 1 },
		      { "min", 60, 1 },
		      { "s", 1, 1 },
		      { "ms", 1, 1000 },
		      { "us", 1, 1000000 },
		      { "ns", 1, NSEC_PER_SEC } };
	size_t size = strspn(text, "0123456789."), unit = 0;
	char *number = must(strndup(text, size));
	bool valid = parse_seconds(number, ns);

	free(number);
	while (unit < ARRAY_SIZE(units) &&
	       strcmp(text + size, units[unit].name) != 0)
		unit++;
	if (!valid || unit == ARRAY_SIZE(units) ||
	    *ns > INT64_MAX / 4 / units[unit].times)
		return false;
	*ns = *ns * units[unit].times / units[unit].over;
	return true;
}
