// SPDX-License-Identifier: MIT
/* The layouts are those of trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). */
#include "convert/import/dat_options.h"

#include <stdio.h>

#include "lib/base/prefix.h"

#define LONGEST_OPTION 4096
/* Version 7 has a section of options for each instance, and a few more. */
#define MOST_SECTIONS 1024
#define SECTION_IS_COMPRESSED 1
#define TAG_SIZE sizeof("flyrecord")

enum dat_option {
	OPTION_DONE = 0,
	OPTION_DATE = 1,
	OPTION_CPUSTAT = 2,
	OPTION_TRACECLOCK = 4,
	OPTION_OFFSET = 7,
	OPTION_PROCMAPS = 10,
	OPTION_TIME_SHIFT = 12,
	OPTION_TSC2NSEC = 14,
};

/* Past the end of the file, all numbers read as 0. */
struct dat_parser {
	FILE *file;
	bool is_big_endian;
	struct dat_options *options;
};

static u64 read_number(struct dat_parser *parser, unsigned int size)
{
	u8 bytes[sizeof(u64)];
	u64 number = 0;

	if (!fread(bytes, size, 1, parser->file))
		return 0;
	for (unsigned int i = 0; i < size; i++)
		number = number << 8 |
			 bytes[parser->is_big_endian ? i : size - 1 - i];
	return number;
}

static void skip(struct dat_parser *parser, u64 size)
{
	if (size > INT64_MAX || fseeko(parser->file, (off_t)size, SEEK_CUR) < 0)
		fseeko(parser->file, 0, SEEK_END);
}

static void skip_string(struct dat_parser *parser)
{
	while (getc(parser->file) > 0)
		;
}

/* Skips a count of blocks, and the blocks, each of which begins with its size. */
static void skip_formats(struct dat_parser *parser)
{
	for (u64 left = read_number(parser, 4); left && !feof(parser->file);
	     left--)
		skip(parser, read_number(parser, 8));
}

static bool read_tag(struct dat_parser *parser, const char *tag)
{
	char found[TAG_SIZE];

	return fread(found, TAG_SIZE, 1, parser->file) &&
	       !memcmp(found, tag, TAG_SIZE);
}

/* @text lists the kernel's clocks, with the chosen one in brackets. */
static void take_clock(struct dat_options *options, const char *text)
{
	text = strchr(text, '[');
	if (text && !options->clock[0])
		sscanf(text, "[%31[^]]", options->clock);
}

static u64 number_after(const char *text, const char *label)
{
	text = strstr(text, label);
	return text ? strtoull(text + strlen(label), NULL, 10) : 0;
}

/* @text names an instance, or has the statistics of one of its CPUs. */
static void take_statistics(struct dat_options *options, const char *text)
{
	const char *label = "\nBuffer: ", *now = strstr(text, "now ts:");
	const char *name = has_prefix(text, label) ? text + strlen(label) : "";
	struct dat_instance *instance;
	u64 cpu = number_after(text, "CPU:"), whole, us;
	int parts;

	if (*name || !options->instances.count)
		*array_push(&options->instances) = (struct dat_instance){ must(
			strndup(name, strcspn(name, "\n"))) };
	instance = &options->instances.at[options->instances.count - 1];
	instance->has_events |= number_after(text, "entries:") ||
				number_after(text, "read events:");
	if (cpu < MAX_CPUS)
		options->dropped[cpu] += number_after(text, "dropped events:");
	if (!now || instance->has_now)
		return;
	parts = sscanf(now, "now ts: %" SCNu64 ".%" SCNu64, &whole, &us);
	if (parts < 1)
		return;
	instance->has_now = true;
	instance->in_ticks = parts == 1;
	instance->now = parts == 1 ? whole :
				     whole * NSEC_PER_SEC + us * NSEC_PER_USEC;
}

static void read_text(struct dat_parser *parser, enum dat_option id, u64 size)
{
	struct dat_options *options = parser->options;
	char text[LONGEST_OPTION];

	text[fread(text, 1, MIN(size, sizeof(text) - 1), parser->file)] = '\0';
	if (id == OPTION_TRACECLOCK)
		take_clock(options, text);
	else if (id == OPTION_CPUSTAT)
		take_statistics(options, text);
	else if (id == OPTION_DATE || id == OPTION_OFFSET)
		options->offset_ns =
			(s64)(options->offset_ns +
			      strtoull(text, NULL, 0) *
				      (id == OPTION_DATE ? NSEC_PER_USEC : 1));
}

/* Reads up to the id of OPTION_DONE. */
static void read_options(struct dat_parser *parser)
{
	struct dat_options *options = parser->options;
	enum dat_option id;

	while ((id = read_number(parser, 2)) != OPTION_DONE) {
		u64 size = read_number(parser, 4);
		off_t start = ftello(parser->file);

		if (id == OPTION_TSC2NSEC) {
			options->multiplier = read_number(parser, 4);
			options->shift = read_number(parser, 4) % 64;
		} else {
			read_text(parser, id, size);
		}
		options->is_synced |= id == OPTION_TIME_SHIFT;
		options->follows_tasks |= id == OPTION_PROCMAPS;
		fseeko(parser->file, start, SEEK_SET);
		skip(parser, size);
	}
}

static void read_version_6(struct dat_parser *parser)
{
	u64 cpus;

	for (int header = 0; header < 2; header++) {
		skip_string(parser);
		skip(parser, read_number(parser, 8));
	}
	skip_formats(parser);
	for (u64 left = read_number(parser, 4); left && !feof(parser->file);
	     left--) {
		skip_string(parser);
		skip_formats(parser);
	}
	/* These are the symbols, printk's formats and the tasks' names. */
	skip(parser, read_number(parser, 4));
	skip(parser, read_number(parser, 4));
	skip(parser, read_number(parser, 8));
	cpus = read_number(parser, 4);
	if (!read_tag(parser, "options  "))
		return;
	read_options(parser);
	/* Older files name the clock only here, after the places of the CPUs' data. */
	if (!read_tag(parser, "flyrecord"))
		return;
	skip(parser, cpus * 2 * sizeof(u64));
	read_text(parser, OPTION_TRACECLOCK, read_number(parser, 8));
}

static void read_version_7(struct dat_parser *parser)
{
	/* These are the name and the version of the compression. */
	skip_string(parser);
	skip_string(parser);
	for (int sections = 0; sections < MOST_SECTIONS; sections++) {
		u64 next = read_number(parser, 8);

		rewind(parser->file);
		skip(parser, next);
		if (!next || read_number(parser, 2) != OPTION_DONE ||
		    read_number(parser, 2) & SECTION_IS_COMPRESSED)
			return;
		skip(parser, sizeof(u32) + sizeof(u64));
		read_options(parser);
		skip(parser, sizeof(u32));
	}
}

void dat_options_read(struct dat_options *options, const char *path)
{
	struct dat_parser parser = { fopen(path, "re"), .options = options };
	int version;

	*options = (struct dat_options){};
	if (!parser.file)
		return;
	skip(&parser, strlen(DAT_MAGIC));
	version = getc(parser.file);
	skip_string(&parser);
	parser.is_big_endian = read_number(&parser, 1);
	/* These are the sizes of a long and of a page. */
	skip(&parser, sizeof(u8) + sizeof(u32));
	if (version == '7')
		read_version_7(&parser);
	else
		read_version_6(&parser);
	fclose(parser.file);
}

void dat_options_free(struct dat_options *options)
{
	array_for_each(instance, &options->instances)
		free(instance->name);
	free(options->instances.at);
}
