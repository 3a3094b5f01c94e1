// SPDX-License-Identifier: MIT
/* Sizes and times, as they are typed and printed. */
#include <criterion/criterion.h>

#include "lib/base/sizes.h"
#include "lib/base/times.h"
#include "rtmond/core/sampler_config.h"
#include "viewer/text/text.h"

struct example {
	const char *text;
	s64 value; /* or a negative errno */
};

Test(units, sizes)
{
	static const struct example examples[] = {
		{ "4096", 4096 },	  { "64m", 64 << 20 },
		{ "64MB", 64 << 20 },	  { "1G", 1 << 30 },
		{ "1MiB", 1 << 20 },	  { "1.5 MiB", 3 << 19 },
		{ ".5k", 512 },		  { "1,024 KiB", 1 << 20 },
		{ "2T", 2LL << 40 },	  { "41,989 bytes", 41989 },
		{ "", -EINVAL },	  { "M", -EINVAL },
		{ ".", -EINVAL },	  { "-1M", -EINVAL },
		{ "1,5M", -EINVAL },	  { "0,500M", -EINVAL },
		{ "1,0000", -EINVAL },	  { "1M 2", -EINVAL },
		{ "1.2.3", -EINVAL },	  { "1MM", -EINVAL },
		{ "nan", -EINVAL },	  { "8388608T", -ERANGE },
		{ "16777216T", -ERANGE }, { "18446744073709551617", -ERANGE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		u64 bytes = 0;
		s64 got = size_parse(examples[i].text, &bytes) ?: (s64)bytes;

		cr_expect_eq(got, examples[i].value, "%s", examples[i].text);
	}
}

Test(units, times)
{
	static const struct example examples[] = {
		{ "2", 2000000000 },
		{ "1.388722S", 1388722000 },
		{ "59.3 ms", 59300000 },
		{ "500\u00b5s", 500000 },
		{ "500 \u03bcs", 500000 },
		{ "870 ns", 870 },
		{ "1,500us", 1500000 },
		{ "1.5min", 90000000000 },
		{ "0.000000001h", 3600 },
		{ "5000000000ns", 5000000000 },
		{ "86400.000000001", 86400000000001 },
		{ "5m", -EDOM },
		{ "1,5s", -EINVAL },
		{ "-1", -EINVAL },
		{ "ms", -EINVAL },
		{ "1s2", -EINVAL },
		{ "999999h", -ERANGE },
		{ "18446744074", -ERANGE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		struct error err;
		s64 ns = 0, got = time_parse(examples[i].text, &ns, &err) ?: ns;

		cr_expect_eq(got, examples[i].value, "%s", examples[i].text);
	}
}

Test(units, a_printed_time_reads_back)
{
	for (s64 ns = 1; ns < 1000000 * NSEC_PER_SEC; ns += ns / 3 + 1) {
		struct text text = {};
		struct error err;
		s64 read;

		text_duration(&text, ns);
		cr_assert_eq(time_parse(text_string(&text), &read, &err), 0);
		cr_assert_leq(llabs(read - ns), ns / 199);
		text_clear(&text);
		text_seconds(&text, ns, 9);
		text_char(&text, 'S');
		cr_assert_eq(time_parse(text_string(&text), &read, &err), 0);
		cr_assert_eq(read, ns);
		text_free(&text);
	}
}

Test(units, a_sample_takes_them)
{
	struct sampler_config config;
	struct error err;

	cr_assert(!sampler_config_parse(
		"ns,period=0.5 ms,stack=dwarf,copy=16KiB", &config, &err));
	cr_assert_eq(config.period, 500000);
	cr_assert_eq(config.copy_size, 16384);
	cr_assert(!sampler_config_parse("ns,period=20000", &config, &err));
	cr_assert_eq(config.period, 20000);
	cr_assert(sampler_config_parse("ns,period=9us", &config, &err));
	cr_assert(sampler_config_parse("cycles,period=1ms", &config, &err));
}
