// SPDX-License-Identifier: MIT
/* The parts of the HTML report that bound its size, and what they must not lose. */
#include <criterion/criterion.h>

#include "viewer/report/html/axis.h"
#include "viewer/report/html/lanes.h"
#include "viewer/report/html/series.h"

Test(html, a_name_is_escaped_for_an_element_and_an_attribute)
{
	cr_assert_str_eq(html_name("<a b=\"c\" d='e'>&]]>"),
			 "&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;]]&gt;");
	cr_assert_str_eq(
		html_name("\x1b\n\xff\xc0\xbc\xe2\x80\x8f\xc3\xa9\xc3"),
		"\\x1b\\x0a\\xff\\xc0\\xbc\\u200f\xc3\xa9\\xc3");
}

Test(html, a_long_name_is_cut_between_characters)
{
	static const char *const pairs[][2] = { { "&", "&amp;" },
						{ "\xff", "\\xff" },
						{ "€", "€" },
						{ "a", "a" } };

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		struct text name = {}, whole = {};

		for (int count = 0; count < 400; count++) {
			struct html_name shown;
			size_t size;

			text_add(&name, pairs[i][0]);
			text_add(&whole, pairs[i][1]);
			shown = html_escape_name(text_string(&name));
			if (!strcmp(shown.at, text_string(&whole)))
				continue;
			size = strlen(shown.at) - strlen("…");
			cr_assert_str_eq(shown.at + size, "…");
			cr_assert(size > 100 &&
				  !memcmp(shown.at, whole.at, size));
			cr_assert_eq(size % strlen(pairs[i][1]), 0);
		}
		text_free(&name);
		text_free(&whole);
	}
}

Test(html, a_share_is_never_rounded_to_none_or_all)
{
	cr_assert_str_eq(html_share(0, 7), "0%");
	cr_assert_str_eq(html_share(7, 7), "100%");
	cr_assert_str_eq(html_share(1, 3), "33%");
	cr_assert_str_eq(html_share(3, 1000000000), "0.00000030%");
	cr_assert_str_eq(html_share(999997, 1000000), "99.99970%");
}

Test(html, an_item_that_does_not_fit_is_taken_back)
{
	struct text out = {};
	struct html_room room;

	text_add(&out, "head");
	room = html_room_of(&out, 4);
	text_add(&out, "1234");
	cr_assert(html_room_keep(&room));
	text_add(&out, "5");
	cr_assert_not(html_room_keep(&room));
	cr_assert_str_eq(text_string(&out), "head1234");
	text_free(&out);
}

/* The cycles come in no order, and over a day. */
Test(html, a_series_keeps_every_count_and_the_extremes)
{
	struct html_cycles cycles = {};
	u64 late = 0, binned = 0, binned_late = 0, plotted[HTML_KINDS] = {};
	s64 most_ns = 0, most_at_ns = 0, end_ns = -1;
	bool has_worst = false;

	srand48(1);
	for (int i = 0; i < 100000; i++) {
		s64 at_ns = lrand48() * 40000, ns = lrand48() >> (i % 31);
		struct cycle cycle = { .to_ns = ns, .release = RELEASE_TIMER };
		bool is_late = ns > 1000000000;

		html_cycles_add(&cycles, &cycle, at_ns, is_late);
		late += is_late;
		most_at_ns = ns > most_ns ? at_ns : most_at_ns;
		most_ns = MAX(most_ns, ns);
	}
	array_for_each(cell, &cycles.series[HTML_ON_TIME].cells) {
		cr_assert_gt(cell->time.from_ns, end_ns);
		end_ns = cell->time.to_ns;
		plotted[HTML_ON_TIME] += cell->count;
	}
	array_for_each(cell, &cycles.series[HTML_LATE].cells) {
		plotted[HTML_LATE] += cell->count;
		has_worst |= cell->lengths[BY_RESPONSE].most_ns == most_ns &&
			     cell->lengths[BY_RESPONSE].most_at_ns ==
				     most_at_ns;
	}
	array_for_each(bin, &cycles.bins[BY_RESPONSE].all) {
		binned += bin->count;
		binned_late += bin->late;
	}
	cr_assert(late > 1000 && has_worst);
	cr_assert(plotted[HTML_LATE] == late && binned_late == late);
	cr_assert(plotted[HTML_ON_TIME] + late == 100000 && binned == 100000);
	cr_assert_lt(cycles.series[HTML_ON_TIME].cells.count, 1000);
	html_cycles_free(&cycles);
}

Test(html, a_lane_keeps_its_time_and_a_long_bar_among_short_ones)
{
	struct html_lane *lane = new_zeroed(struct html_lane, 1);
	s64 ns = 0, unknown_ns = 0, end_ns = 0;
	bool has_long_bar = false;

	for (int i = 0; i < 200000; i++) {
		s64 length_ns = i == 70000 ? 500000 : 1 + i % 7;
		enum html_state state = i % 2 ? HTML_RUNNING : HTML_READY;

		html_lane_add(lane, (struct interval){ ns, ns + length_ns },
			      i == 7 ? HTML_UNKNOWN : state, 0);
		ns += length_ns;
	}
	for (size_t i = 0; i < lane->count; i++) {
		const struct html_bar *bar = &lane->bars[i];

		cr_assert_eq(bar->time.from_ns, end_ns);
		end_ns = bar->time.to_ns;
		unknown_ns += bar->ns[HTML_UNKNOWN];
		has_long_bar |= !bar->changes && bar->ns[HTML_READY] == 500000;
	}
	cr_assert(end_ns == ns && unknown_ns == 1 && has_long_bar);
	free(lane);
}

static void check_ticks(struct html_axis axis)
{
	cr_assert(axis.tick_count >= 2 && axis.tick_count <= HTML_MOST_TICKS);
	for (size_t i = 0; i < axis.tick_count; i++) {
		cr_assert(axis.ticks[i].value >= axis.least &&
			  axis.ticks[i].value <= axis.most);
		if (i)
			cr_assert_str_neq(axis.ticks[i].label.at,
					  axis.ticks[i - 1].label.at);
	}
}

Test(html, an_axis_of_any_range_has_distinct_labels)
{
	for (s64 least = 0; least < INT64_MAX / 8; least = 3 * least + 1) {
		check_ticks(html_axis_of_counts(least));
		for (s64 more = 0; more < INT64_MAX / 8; more = 3 * more + 1) {
			struct interval time = { least, least + more };

			check_ticks(html_axis_of_lengths(least, time.to_ns));
			if (time.to_ns < 1000000 * NSEC_PER_SEC)
				check_ticks(html_axis_of_time(time, true));
		}
	}
}
