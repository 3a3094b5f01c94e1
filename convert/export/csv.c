// SPDX-License-Identifier: MIT
/*
 * Writes CSV, with a row for each event and a column for each field of the
 * dictionary.
 */
#include "convert/export/titles.h"
#include "convert/export/values.h"
#include "viewer/text/csv.h"

#define COMMON_COLUMNS                                                  \
	"host,seq,ns,unix_ns,cpu,tid,pid,comm,context,event,other_tid," \
	"other_comm,duration_ns"
#define NO_COLUMN UINT16_MAX

struct csv_column {
	char *name;
	bool is_text;
};

/* A value in csv->cells, which waits there until the row is in column order. */
struct csv_cell {
	u16 column;
	u32 start;
	u32 size;
};

struct csv {
	struct export_walk walk;
	ARRAY(struct csv_column) columns;
	u16 column_of[RECORD_IDS][VALUE_PLACES];
	u64 start_unix_ns;
	struct text host;
	struct text cells;
	struct text scratch;
};

static u16 find_column(const struct csv *csv, const char *name, bool is_text)
{
	array_for_each(column, &csv->columns)
		if (column->is_text == is_text &&
		    !strcasecmp(column->name, name))
			return column - csv->columns.at;
	return NO_COLUMN;
}

static u16 add_column(struct csv *csv, const char *field, bool is_text)
{
	const char *name;
	u16 column;

	text_clear(&csv->scratch);
	title_identifier(&csv->scratch, field);
	name = text_string(&csv->scratch);
	column = find_column(csv, name, is_text);
	if (column != NO_COLUMN)
		return column;
	*array_push(&csv->columns) =
		(struct csv_column){ must(strdup(name)), is_text };
	return csv->columns.count - 1;
}

/* DuckDB takes 0x... for an integer, and then fails at a kernel's address. */
static bool is_text_field(const struct field_def *field)
{
	if (field_is_hex(field))
		return field_is_list(field) || field_is_string(field);
	return values_type_of(field) == VALUE_TEXT;
}

static void add_columns_of(struct csv *csv, u8 id)
{
	const struct record_def *def =
		&model_dictionary(csv->walk.model)->records[id];

	for (unsigned int i = 0; def->is_event && i < def->field_count; i++) {
		const struct field_def *field = &def->fields[i];
		bool is_common = field->flags & FIELD_HIDDEN ||
				 field->meaning == MEANS_DURATION;

		csv->column_of[id][i] =
			is_common ? NO_COLUMN :
				    add_column(csv, field->name,
					       is_text_field(field));
	}
}

/* A later release's events come last, so that they move no other column. */
static void add_columns(struct csv *csv)
{
	const struct record_def *builtin = dictionary_builtin()->records;
	u16 symbol = add_column(csv, "symbol", true);

	for (int id = 0; id < RECORD_IDS; id++) {
		csv->column_of[id][PLACE_OF_SYMBOL] = symbol;
		if (builtin[id].name)
			add_columns_of(csv, id);
	}
	csv->column_of[EV_USER_STACK][PLACE_OF_FRAMES] =
		add_column(csv, "frames", true);
	for (int id = 0; id < RECORD_IDS; id++)
		if (!builtin[id].name)
			add_columns_of(csv, id);
}

/* The prefix keeps names such as "group" and "order" from being SQL's words. */
static void put_header(struct csv *csv)
{
	text_add(&csv->walk.out, COMMON_COLUMNS);
	array_for_each(column, &csv->columns) {
		bool has_twin = column->is_text &&
				find_column(csv, column->name, false) !=
					NO_COLUMN;

		text_printf(&csv->walk.out, ",arg_%s%s", column->name,
			    has_twin ? "_text" : "");
	}
	text_add(&csv->walk.out, "\r\n");
}

static void put_optional(struct text *out, s64 number, s64 unknown)
{
	text_char(out, ',');
	if (number != unknown)
		text_signed(out, number);
}

static void put_name(struct csv *csv, const char *name)
{
	text_char(&csv->walk.out, ',');
	text_csv(&csv->walk.out, name);
}

static void put_common(struct csv *csv, const struct event *event)
{
	const struct model *model = csv->walk.model;
	const struct log_record *record = &event->record;
	struct text *out = &csv->walk.out;

	text_bytes(out, text_string(&csv->host), csv->host.count);
	put_optional(out, event->seq, NO_SEQ);
	put_optional(out, record->ns, NO_TIME);
	put_optional(out, csv->start_unix_ns + record->ns, record->ns);
	put_optional(out, record->cpu, NO_CPU);
	put_optional(out, record->tid, NO_TID);
	put_optional(out, record->pid, NO_TID);
	put_name(csv, model_task_name(model, event->task, record->ns));
	text_char(out, ',');
	if (record->origin == ORIGIN_CPU && event->task != NO_TASK)
		text_add(out, enum_name(MEANS_NESTING, event->nesting) ?: "");
	text_char(out, ',');
	title_identifier(out, values_record_def(model, event)->name);
	put_optional(out,
		     event->other == NO_TASK ?
			     NO_TID :
			     model_task(model, event->other)->tid,
		     NO_TID);
	put_name(csv, model_task_name(model, event->other, record->ns));
	put_optional(out, event->duration_ns, NO_TIME);
}

static void put_list(struct text *out, const struct field_def *field,
		     const void *record)
{
	text_add(out, "\"[");
	for (unsigned int i = 0; i < field_count(field, record); i++)
		json_signed(out, NULL, field_number(field, record, i));
	json_close(out, ']');
	out->at[out->count - 1] = '"';
}

/* Numbers are written as signed, since a database's integers are. */
static struct csv_cell make_cell(struct csv *csv, u16 column,
				 const struct event_values *each)
{
	const struct record_def *def =
		values_record_def(each->model, each->event);
	const struct event_value *value = &each->value;
	size_t start = csv->cells.count;

	if (value->field < MAX_FIELDS &&
	    field_is_list(&def->fields[value->field]))
		put_list(&csv->cells, &def->fields[value->field],
			 each->event->record.data);
	else if (csv->columns.at[column].is_text)
		text_csv(&csv->cells, value->text);
	else
		text_signed(&csv->cells, value->number);
	return (struct csv_cell){ column, start, csv->cells.count - start };
}

/* Fills @cells in the order of their columns, and returns how many there are. */
static size_t make_cells(struct csv *csv, const struct event *event,
			 struct csv_cell cells[VALUE_PLACES])
{
	struct event_values each = { csv->walk.model, csv->walk.symbols, event,
				     &csv->scratch };
	const u16 *column_of = csv->column_of[event->record.id];
	size_t count = 0;

	text_clear(&csv->cells);
	while (values_next(&each)) {
		u16 column = column_of[each.value.field];
		size_t at = count;

		if (column == NO_COLUMN)
			continue;
		for (count++; at && cells[at - 1].column > column; at--)
			cells[at] = cells[at - 1];
		cells[at] = make_cell(csv, column, &each);
	}
	return count;
}

static void put_commas(struct text *out, size_t count)
{
	array_reserve(out, count);
	memset(out->at + out->count, ',', count);
	out->count += count;
}

static void put_row(struct export_walk *walk, const struct event *event,
		    bool in_slice)
{
	struct csv *csv = container_of(walk, struct csv, walk);
	struct csv_cell cells[VALUE_PLACES];
	size_t count = make_cells(csv, event, cells), done = 0;

	put_common(csv, event);
	for (const struct csv_cell *cell = cells; cell < cells + count;
	     cell++) {
		/* A log's own dictionary can give two fields one name. */
		if (cell->column < done)
			continue;
		put_commas(&walk->out, cell->column + 1 - done);
		text_bytes(&walk->out, csv->cells.at + cell->start, cell->size);
		done = cell->column + 1;
	}
	put_commas(&walk->out, csv->columns.count - done);
	text_add(&walk->out, "\r\n");
}

int export_csv(const struct export_job *job, int fd, struct error *err)
{
	static const struct walk_ops ops = { .event = put_row };
	const struct log *log = model_log(job->model);
	struct csv csv = { .start_unix_ns = log_status(log).start_realtime_ns };

	walk_init(&csv.walk, job, fd, &ops);
	text_csv(&csv.host, log_fact(log, "host"));
	add_columns(&csv);
	put_header(&csv);
	walk_run(&csv.walk);
	array_for_each(column, &csv.columns)
		free(column->name);
	free(csv.columns.at);
	text_free(&csv.host);
	text_free(&csv.cells);
	text_free(&csv.scratch);
	return walk_finish(&csv.walk, err);
}
