// SPDX-License-Identifier: MIT
/* Prints doc/reference/events.md from the dictionary. */
#include <stdio.h>

#include "lib/log/dictionary.h"

static const char introduction[] =
	"# Events\n"
	"\n"
	"`make docs` writes this page from `events.def`; edit that file.\n"
	"\n"
	"A K number is the event's number in IRIXview.  Field names are the keys of `args` in\n"
	"`rtview dump --json`.  A *derived* field is worked out by the reader and takes no room\n"
	"in the log.  A field marked ? is null when it is not known.  Classes are chosen with\n"
	"[`rtmond -m`](recording.md); `meta` is always on.\n";

static void print_k_number(const struct record_def *def, const char *suffix)
{
	if (def->k_number != NO_K)
		printf("K%d%s", def->k_number, suffix);
}

static void print_overview(const struct record_def *defs)
{
	puts("\n| event | K | class | glyph | what happens |\n|---|---|---|---|---|");
	for (int id = 0; id < RECORD_IDS; id++) {
		const struct record_def *def = &defs[id];

		if (!def->is_event)
			continue;
		printf("| %s | ", def->name);
		print_k_number(def, " ");
		printf("| %s | %s `%s%c` | %s |\n", class_name(def->class),
		       def->glyph, def->ascii == '|' ? "\\" : "", def->ascii,
		       def->summary);
	}
}

static void print_fields(const struct record_def *def)
{
	if (def->field_count)
		puts("\n| field | type | meaning |\n|---|---|---|");
	for (unsigned int i = 0; i < def->field_count; i++) {
		const struct field_def *field = &def->fields[i];

		printf("| `%s` | %s%s | %s", field->name, field->type->name,
		       field->flags & FIELD_OPTIONAL ? "?" : "", field->text);
		if (enum_values(field->meaning))
			printf("; see %s", meaning_name(field->meaning));
		puts(field->flags & FIELD_HIDDEN ? " (not in `args`) |" : " |");
	}
}

static void print_records(const struct record_def *defs, bool events)
{
	for (int id = 0; id < RECORD_IDS; id++) {
		const struct record_def *def = &defs[id];

		if (!def->name || def->is_event != events)
			continue;
		printf("\n### %s\n\n", def->name);
		print_k_number(def, ", ");
		printf("%s %d.  %s\n", def->k_number == NO_K ? "Id" : "id", id,
		       def->summary);
		if (events)
			printf("\n- **Possible causes:** %s\n- **Effect on process state:** %s\n",
			       def->causes, def->effect);
		print_fields(def);
	}
}

static void print_enumerations(void)
{
	for (int meaning = 0; meaning < MEANS_COUNT; meaning++) {
		const struct enum_value *value = enum_values(meaning);

		if (!value)
			continue;
		printf("\n### %s\n\n| number | name | meaning |\n|---|---|---|\n",
		       meaning_name(meaning));
		for (; value->name; value++)
			printf("| %u | `%s` | %s |\n", value->number,
			       value->name, value->text);
	}
}

int main(void)
{
	const struct record_def *defs = dictionary_builtin()->records;

	fputs(introduction, stdout);
	print_overview(defs);
	puts("\n## Each event");
	print_records(defs, true);
	puts("\n## Notes\n\nNotes frame events, or name what they refer to; see [the log format](../internals/log-format.md).");
	print_records(defs, false);
	puts("\n## Enumerations");
	print_enumerations();
	return 0;
}
