// SPDX-License-Identifier: MIT
#include "lib/base/times.h"

#include "lib/base/quantity.h"

/* 73 years, so that a sum of a few times cannot overflow. */
#define LONGEST_NS (INT64_MAX / 4)

static const struct {
	const char *name;
	u64 ns;
} units[] = {
	{ "", NSEC_PER_SEC },
	{ "h", 3600 * NSEC_PER_SEC },
	{ "min", 60 * NSEC_PER_SEC },
	{ "s", NSEC_PER_SEC },
	{ "sec", NSEC_PER_SEC },
	{ "ms", NSEC_PER_MSEC },
	{ "msec", NSEC_PER_MSEC },
	{ "us", NSEC_PER_USEC },
	{ "usec", NSEC_PER_USEC },
	{ "µs", NSEC_PER_USEC }, /* the micro sign */
	{ "μs", NSEC_PER_USEC }, /* the Greek letter */
	{ "ns", 1 },
	{ "nsec", 1 },
};

/* Returns 0 for what is no unit. */
static u64 unit_ns(const struct quantity *parts)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (quantity_unit_is(parts, units[i].name))
			return units[i].ns;
	return 0;
}

bool time_is_unit(const char *word)
{
	return *word && unit_ns(&(struct quantity){
				.unit = word, .unit_size = strlen(word) });
}

int time_parse(const char *text, s64 *ns, struct error *err)
{
	struct quantity parts;
	bool is_quantity = quantity_split(text, &parts);
	u64 value;

	if (is_quantity && quantity_unit_is(&parts, "m"))
		return error_set(
			err, -EDOM,
			"\"%.99s\" could be minutes or milliseconds: write min or ms",
			text);
	if (!is_quantity || !unit_ns(&parts))
		return error_set(
			err, -EINVAL,
			"\"%.99s\" is not a time, such as 1.5 (seconds), 20ms, 50us or 2h",
			text);
	if (quantity_value(&parts, unit_ns(&parts), LONGEST_NS, &value) < 0)
		return error_set(err, -ERANGE,
				 "\"%.99s\" is too long: the limit is 73 years",
				 text);
	*ns = (s64)value;
	return 0;
}

bool time_parse_seconds(const char *text, s64 *ns)
{
	struct quantity parts = { text,
				  .whole_size = strspn(text, DECIMAL_DIGITS) };

	parts.fraction =
		text + parts.whole_size + (text[parts.whole_size] == '.');
	parts.fraction_size = strspn(parts.fraction, DECIMAL_DIGITS);
	return (parts.whole_size || parts.fraction_size) &&
	       !parts.fraction[parts.fraction_size] &&
	       !quantity_value(&parts, NSEC_PER_SEC, LONGEST_NS, (u64 *)ns);
}
