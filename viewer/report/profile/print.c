// SPDX-License-Identifier: MIT
#include "viewer/report/profile/profile.h"

/* Adds @string as it is, or in a form that is safe where it goes. */
typedef void quote_fn(struct text *text, const char *string);

static void quote_for_terminal(struct text *text, const char *string)
{
	text_untrusted(text, string, SIZE_MAX);
}

/* In a folded stack, a semicolon would start another stack frame. */
static void quote_for_folding(struct text *text, const char *string)
{
	for (const char *end; (end = strchr(string, ';')); string = end + 1) {
		text_untrusted(text, string, end - string);
		text_add(text, "\\x3b");
	}
	text_untrusted(text, string, SIZE_MAX);
}

/* Adds "step", "step loop.c:88", "step 0x55d0c0de", "0x55d0c0de" or "[libm.so]". */
static void text_location(struct text *text, const struct location *where,
			  quote_fn *quote)
{
	if (where->function)
		quote(text, where->function);
	if (where->function && (where->file || where->address))
		text_char(text, ' ');
	if (where->file) {
		quote(text, basename(where->file));
		text_printf(text, ":%u", where->line);
	} else if (where->address) {
		text_hex(text, where->address);
	} else if (!where->function) {
		const char *object = basename(where->object ?: "unknown");

		text_add(text, *object == '[' ? "" : "[");
		quote(text, object);
		text_add(text, *object == '[' ? "" : "]");
	}
}

static void print_heading(const struct profile *profile, struct text *out)
{
	text_grouped(out, profile->tally.samples);
	text_add(out, profile->tally.samples == 1 ? " sample" : " samples");
	text_add(out, ", one every ");
	text_grouped(out, profile->period);
	text_char(out, ' ');
	quote_for_terminal(out, profile->counters[0]);
	text_printf(out, ", stack=%s",
		    enum_name(MEANS_CALL_GRAPH, profile->call_graph) ?: "?");
	if (profile->sampler_count > 1)
		text_printf(out, " (--sampler %u, of 0 to %u)",
			    profile->sampler, profile->sampler_count - 1);
	text_add(out, "; ");
	if (profile->lost)
		text_grouped(out, profile->lost);
	text_add(out, profile->lost ? " lost\n" : "none lost\n");
	for (size_t i = 1; i < profile->counter_count; i++) {
		quote_for_terminal(out, profile->counters[i]);
		text_add(out, ": ");
		text_grouped(out, profile->sums[i]);
		text_char(out, '\n');
	}
}

void profile_print_top(const struct profile *profile, struct text *out)
{
	const struct sample_tally *tally = &profile->tally;

	print_heading(profile, out);
	if (profile->top)
		text_add(out, "\n  self   total  samples  function\n");
	for (size_t i = 0; i < profile->top; i++) {
		const struct profile_entry *entry = tally->entries.at[i];
		const struct location *where = &entry->where;
		double percent = 100 / (double)tally->samples;

		text_printf(out, "%5.1f%%  %5.1f%%  %7" PRIu64 "  ",
			    percent * (double)entry->self,
			    percent * (double)entry->total, entry->self);
		text_location(out, where, quote_for_terminal);
		if (where->object &&
		    (where->function || where->file || where->address)) {
			text_add(out, "  ");
			quote_for_terminal(out, basename(where->object));
		}
		text_char(out, '\n');
	}
	if (profile->top < tally->entries.count)
		text_printf(out, "and %zu more, which --top can show\n",
			    tally->entries.count - profile->top);
}

void profile_print_folded(const struct profile *profile, struct text *out)
{
	array_for_each(at, &profile->tally.paths) {
		const struct call_path *path = *at;

		quote_for_folding(out, path->thread ?: "[unknown]");
		for (size_t i = 0; i < path->count; i++) {
			text_char(out, ';');
			text_location(out, &path->entries[i]->where,
				      quote_for_folding);
			if (path->entries[i]->where.kernel)
				text_add(out, "_[k]");
		}
		text_printf(out, " %" PRIu64 "\n", path->samples);
	}
}

static void json_function(struct text *out, const struct profile_entry *entry)
{
	const struct location *where = &entry->where;

	json_open(out, NULL, '{');
	json_string(out, "function", where->function);
	json_string(out, "object", where->object);
	json_bool(out, "kernel", where->kernel);
	json_string(out, "file", where->file);
	json_optional(out, "line", where->file ? where->line : 0, 0);
	if (where->address)
		json_hex(out, "address", where->address);
	else
		json_null(out, "address");
	json_unsigned(out, "self", entry->self);
	json_unsigned(out, "total", entry->total);
	json_close(out, '}');
}

static void json_path(struct text *out, const struct call_path *path)
{
	struct text frame = {};

	json_open(out, NULL, '{');
	json_string(out, "comm", path->thread);
	json_open(out, "frames", '[');
	for (size_t i = 0; i < path->count; i++) {
		text_clear(&frame);
		text_location(&frame, &path->entries[i]->where, text_add);
		json_string(out, NULL, text_string(&frame));
	}
	json_close(out, ']');
	json_unsigned(out, "samples", path->samples);
	json_close(out, '}');
	text_free(&frame);
}

static void json_sampler(struct text *out, const struct profile *profile)
{
	json_unsigned(out, "sampler", profile->sampler);
	json_string(out, "counter", profile->counters[0]);
	json_unsigned(out, "period", profile->period);
	json_string(out, "stack",
		    enum_name(MEANS_CALL_GRAPH, profile->call_graph));
	json_unsigned(out, "samples", profile->tally.samples);
	json_unsigned(out, "lost", profile->lost);
	json_open(out, "read", '[');
	for (size_t i = 1; i < profile->counter_count; i++) {
		json_open(out, NULL, '{');
		json_string(out, "counter", profile->counters[i]);
		json_unsigned(out, "count", profile->sums[i]);
		json_close(out, '}');
	}
	json_close(out, ']');
}

void profile_print_json(const struct profile *profile,
			const struct report *report, struct text *out)
{
	json_open(out, NULL, '{');
	json_signed(out, "from_ns", report->from_ns);
	json_signed(out, "to_ns",
		    MIN(report->to_ns, model_end_ns(report->model)));
	json_sampler(out, profile);
	json_open(out, "functions", '[');
	for (size_t i = 0; i < profile->top; i++)
		json_function(out, profile->tally.entries.at[i]);
	json_close(out, ']');
	json_open(out, "stacks", '[');
	array_for_each(path, &profile->tally.paths)
		json_path(out, *path);
	json_close(out, ']');
	json_close(out, '}');
	json_finish(out);
}
