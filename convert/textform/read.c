// SPDX-License-Identifier: MIT
/* Makes a log of the text form, and decides what a bad line or a cut costs. */
#include <errno.h>

#include "lib/base/prefix.h"
#include "convert/import/importer.h"
#include "convert/textform/reader.h"
#include "convert/textform/textform.h"

static int check_version(char *first, struct error *err)
{
	char *rest = first + strspn(first, " \t") + strlen(TEXT_FORM_MAGIC);
	const char *form = scan_word(&rest) ?: "";
	u64 version;

	if (strcmp(form, "text") != 0 ||
	    !scan_unsigned(scan_word(&rest) ?: "", UINT32_MAX, &version) ||
	    !version || scan_word(&rest))
		return error_set(err, -EINVAL,
				 "should start with the line '%stext %d'",
				 TEXT_FORM_MAGIC, TEXT_FORM_VERSION);
	if (version > TEXT_FORM_VERSION)
		return error_set(
			err, -ENOTSUP,
			"is version %" PRIu64
			" of the text form, and this rtmon reads version %d: use a later rtmon",
			version, TEXT_FORM_VERSION);
	return 0;
}

static void end_header(struct textform_reader *reader)
{
	const struct log_fact *facts = facts_list(&reader->facts);

	if (reader->writer)
		return;
	if (!reader->clocks.count)
		*array_push(&reader->clocks) = (struct rec_sync){};
	if (fact_find(facts, FACT_REDACTED))
		dictionary_mark_redacted(&reader->dictionary);
	reader->writer = record_writer_new(reader->import->log, facts,
					   &reader->dictionary,
					   reader->clocks.at,
					   &(struct copy_options){});
	for (size_t i = 1; i < reader->clocks.count; i++)
		record_writer_sync(reader->writer, &reader->clocks.at[i]);
}

/* Adds a gap for a bad line: its CPU's state is unknown until its next record. */
static void mark_missing(struct textform_reader *reader)
{
	struct log_entry *entry = &reader->entry;
	s64 ns = MIN(entry->ns, reader->latest_ns);

	if (entry->origin != ORIGIN_CPU)
		return;
	entry_make_gap(entry, ORIGIN_CPU, entry->cpu, ns, ns, GAP_DAMAGED);
	record_writer_add(reader->writer, entry);
}

static bool take_record(struct textform_reader *reader, char *words)
{
	const struct log_entry *entry = &reader->entry;

	if (!strchr("0123456789.+", *words))
		return refuse(reader, "it starts with no time, %% or #");
	end_header(reader);
	if (!textform_parse_record_line(reader, words)) {
		mark_missing(reader);
		return false;
	}
	if (!record_writer_add(reader->writer, entry))
		return refuse(reader,
			      "it is earlier than the last record of its CPU");
	if (entry->origin != ORIGIN_NOTES) {
		reader->out_of_order |= entry->ns < reader->latest_ns;
		reader->latest_ns = MAX(reader->latest_ns, entry->ns);
	}
	return true;
}

/* A line with no newline may be cut short, unless it is %end or %cut. */
static bool may_be_cut(const struct textform_reader *reader, const char *words)
{
	return !reader->import->in.line_is_ended &&
	       !has_prefix(words, "%end") && !has_prefix(words, "%cut");
}

/*
 * A metadata line says how to read those after it, so reading stops at one that
 * is bad.  Returns 0 to go on.
 */
static int take_line(struct textform_reader *reader, const char *line,
		     struct error *err)
{
	char *words = reader->words;

	if (*line == '#')
		return 0;
	/*
	 * The line is copied, since parsing takes it apart and a message quotes
	 * it whole.
	 */
	memcpy(words, line, strlen(line) + 1);
	if (reader->ending) {
		import_bad_line(reader->import, line, "it is after the end");
	} else if (may_be_cut(reader, words)) {
		import_bad_line(reader->import, line, "it may be cut short");
	} else if (*words == '%') {
		if (!textform_parse_metadata(reader, words))
			return error_set(err, -EINVAL,
					 "cannot be read from line %" PRIu64
					 " on (%.200s): %.200s",
					 reader->import->in.line_number,
					 reader->why.text, line);
	} else if (!take_record(reader, words)) {
		import_bad_line(reader->import, line, reader->why.text);
	}
	return 0;
}

static int take_lines(struct textform_reader *reader, struct error *err)
{
	struct import *import = reader->import;
	char *line;
	int ret = 0;

	while (!ret &&
	       !(reader->writer && record_writer_failed(reader->writer)) &&
	       (line = import_line(import))) {
		/*
		 * bad_lines also counts the lines that import_line() has passed
		 * over.
		 */
		reader->generation = 1 + import->bad_lines;
		ret = take_line(reader, line + strspn(line, " \t"), err);
	}
	return ret;
}

/* Returns the time up to which a log that lacks its end has everything. */
static s64 cut_time(const struct textform_reader *reader)
{
	if (reader->ending == ENDED)
		return LOG_IS_WHOLE;
	if (reader->ending == ENDED_CUT)
		return MAX(reader->length_ns, reader->latest_ns);
	return reader->out_of_order ? 0 : reader->latest_ns;
}

static int read_all(struct textform_reader *reader, struct error *err)
{
	struct error cause;
	int ret = take_lines(reader, err);

	if (ret < 0 && !reader->writer)
		return ret;
	end_header(reader);
	if (ret < 0)
		import_flaw(reader->import, "%s", err->text);
	else if (!reader->ending && !record_writer_failed(reader->writer))
		import_flaw(reader->import, "lacks its last line, %%end");
	ret = record_writer_end(reader->writer, reader->length_ns,
				cut_time(reader), &cause);
	if (ret == -EMSGSIZE)
		return error_set(err, ret,
				 "has over 1 MiB of facts and declarations");
	return ret < 0 ? import_scratch_failed(ret, err) : 0;
}

static void reader_free(struct textform_reader *reader)
{
	for (int id = 0; id < RECORD_IDS; id++)
		for (int i = 0; i < MAX_FIELDS; i++)
			free(reader->codings[id][i].default_word);
	array_for_each(section, &reader->sections)
		free((char *)section->name);
	array_for_each(line, &reader->type_lines)
		free(*line);
	free(reader->sections.at);
	free(reader->type_lines.at);
	free(reader->clocks.at);
	facts_free(&reader->facts);
	map_free(&reader->ids);
	free(reader);
}

static int import_text_form(struct import *import, struct error *err)
{
	struct textform_reader *reader;
	int ret = check_version(import->first_line, err);

	if (ret < 0)
		return ret;
	reader = new_zeroed(struct textform_reader, 1);
	reader->import = import;
	reader->time.last_generation = 1 + import->bad_lines;
	textform_types_init(reader);
	ret = read_all(reader, err);
	reader_free(reader);
	return ret;
}

static bool is_first_line(const char *line)
{
	return has_prefix(line + strspn(line, " \t"), TEXT_FORM_MAGIC);
}

const struct importer textform_importer = {
	.matches_line = is_first_line,
	.text_signature = TEXT_FORM_MAGIC,
	.run = import_text_form,
};
