// SPDX-License-Identifier: MIT
#include "lib/log/dictionary.h"

#include <errno.h>

#define NAME_LETTERS \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

#define FIELD_TYPES(T)                          \
	T(u8, 1, 1, false)                      \
	T(u16, 2, 1, false)                     \
	T(u24, 3, 1, false)                     \
	T(u32, 4, 1, false)                     \
	T(u64, 8, 1, false)                     \
	T(s16, 2, 1, true)                      \
	T(s32, 4, 1, true)                      \
	T(s48, 6, 1, true)                      \
	T(s64, 8, 1, true)                      \
	T(u64x2, 8, 2, false)                   \
	T(u64x4, 8, 4, false)                   \
	T(u64x6, 8, 6, false)                   \
	T(comm, 1, RECORD_COMM_SIZE, false)     \
	T(id20, 1, RECORD_BUILD_ID_SIZE, false) \
	T(text, 1, 0, false)                    \
	T(bytes, 1, 0, false)                   \
	T(words, 8, 0, false)                   \
	T(derived, 0, 1, false)

#define TYPE_INDEX(name, ...) TYPE_##name,
enum { FIELD_TYPES(TYPE_INDEX) };

#define TYPE_ROW(name, ...) { #name, __VA_ARGS__ },
static const struct field_type types[] = { FIELD_TYPES(TYPE_ROW) };

enum { SAFE = FIELD_SAFE, OPTIONAL = FIELD_OPTIONAL, HIDDEN = FIELD_HIDDEN };

static struct dictionary builtin = { .records = {
#define F(type, name, meaning, flags, text) \
	{ #name, text, &types[TYPE_##type], MEANS_##meaning, flags, 0 },
#define EVENT(id, TAG, tag, name_, k, class_, glyph_, ascii_, fields_, \
	      description_, summary_, causes_, effect_)                \
	[id] = { .name = name_,                                        \
		 .description = description_,                          \
		 .summary = summary_,                                  \
		 .causes = causes_,                                    \
		 .effect = effect_,                                    \
		 .glyph = glyph_,                                      \
		 .ascii = ascii_,                                      \
		 .is_event = true,                                     \
		 .k_number = k,                                        \
		 .class = CLASS_##class_,                              \
		 .fields = { fields_ } },
#define NOTE(id, TAG, tag, fields_, summary_) \
	[id] = { .name = #TAG,                \
		 .description = "",           \
		 .summary = summary_,         \
		 .k_number = NO_K,            \
		 .class = CLASS_META,         \
		 .fields = { fields_ } },
#include <rtmon/expand.h>
				     } };

static const struct enum_value *const enums[MEANS_COUNT] = {
#define V(number, TAG, name, text) { number, name, text },
#define ENUM(TAG, values) \
	[MEANS_##TAG] = (const struct enum_value[]){ values{} },
#include <rtmon/expand.h>
};

static const char *const meaning_names[MEANS_COUNT] = {
#define MEANING(TAG) #TAG,
	FIELD_MEANINGS(MEANING)
#define ENUM(TAG, values) #TAG,
#include <rtmon/expand.h>
};

static const char *const class_names[CLASS_COUNT] = {
	[CLASS_INTR] = "intr",	     [CLASS_TASK] = "task",
	[CLASS_SIGNAL] = "signal",   [CLASS_TIMER] = "timer",
	[CLASS_USER] = "user",	     [CLASS_FRAMESCHED] = "framesched",
	[CLASS_SYSCALL] = "syscall", [CLASS_VM] = "vm",
	[CLASS_DISK] = "disk",	     [CLASS_NET] = "net",
	[CLASS_ALLOC] = "alloc",     [CLASS_PROFILE] = "profile",
	[CLASS_META] = "meta",
};

int dictionary_lay_out(struct dictionary *dictionary, u8 id)
{
	struct record_def *def = &dictionary->records[id];
	struct record_shape shape = { .is_event = def->is_event };
	unsigned int size = sizeof(struct rec_head), n;

	for (n = 0; n < MAX_FIELDS && def->fields[n].name; n++) {
		struct field_def *field = &def->fields[n];

		if (shape.has_tail && field->type->size)
			return -EINVAL;
		if (!field->type->count) {
			shape.has_tail = true;
			size += sizeof(u16);
		}
		field->offset = size;
		size += field->type->size * field->type->count;
	}
	if (size > UINT8_MAX)
		return -E2BIG;

	def->field_count = n;
	shape.size = size;
	shape.has_cpu = n && def->fields[0].meaning == MEANS_ON_CPU &&
			def->fields[0].type == &types[TYPE_u16];
	dictionary->shapes[id] = shape;
	return 0;
}

__attribute__((constructor)) static void lay_out_builtin(void)
{
	builtin.shapes[EV_PADDING].size = 1;
	for (int id = 0; id < RECORD_IDS; id++)
		if (builtin.records[id].name)
			dictionary_lay_out(&builtin, id);
}

const struct dictionary *dictionary_builtin(void)
{
	return &builtin;
}

static bool same_layout(const struct record_def *a, const struct record_def *b)
{
	if (a->field_count != b->field_count)
		return false;
	for (unsigned int i = 0; i < a->field_count; i++)
		if (a->fields[i].type != b->fields[i].type)
			return false;
	return true;
}

int dictionary_learn(struct dictionary *dictionary, u8 id,
		     const struct record_def *def)
{
	struct record_def *known = &dictionary->records[id];
	int ret;

	if (known->name)
		return same_layout(known, def) ? 0 : -EPROTO;
	*known = *def;
	known->summary = "An event of a later version of rtmon.";
	known->causes = known->effect = "Not known to this version.";
	known->glyph = "?";
	known->ascii = '?';
	for (unsigned int i = 0; i < known->field_count; i++)
		known->fields[i].text = "";
	ret = dictionary_lay_out(dictionary, id);
	if (ret < 0)
		*known = (struct record_def){};
	return ret;
}

bool dictionary_name_is_valid(const char *word)
{
	return word && *word && strlen(word) < 64 &&
	       !word[strspn(word, NAME_LETTERS)];
}

bool dictionary_text_is_valid(const char *text)
{
	for (const char *c = text; c && *c; c++)
		if (*c < ' ' || *c > '~')
			return false;
	return text && strlen(text) < 512;
}

enum field_meaning meaning_find(const char *name)
{
	for (int meaning = 0; meaning < MEANS_COUNT; meaning++)
		if (!strcmp(name, meaning_names[meaning]))
			return meaning;
	return MEANS_DEC;
}

enum record_class class_find(const char *name)
{
	for (int i = 0; i < CLASS_COUNT; i++)
		if (!strcmp(name, class_names[i]))
			return i;
	return CLASS_META;
}

const struct field_type *field_type_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(types[i].name, name))
			return &types[i];
	return NULL;
}

const char *meaning_name(enum field_meaning meaning)
{
	return meaning_names[meaning];
}

const char *class_name(enum record_class class)
{
	return class_names[class];
}

const struct enum_value *enum_values(enum field_meaning meaning)
{
	return enums[meaning];
}

const char *enum_name(enum field_meaning meaning, u64 number)
{
	for (const struct enum_value *v = enums[meaning]; v && v->name; v++)
		if (v->number == number)
			return v->name;
	return NULL;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "field_number() builds numbers from the low byte up");

u64 field_number(const struct field_def *field, const void *record,
		 unsigned int index)
{
	size_t size = field->type->size;
	const u8 *bytes = record + field->offset + index * size;
	u64 number = 0;

	if (size == sizeof(number)) {
		memcpy(&number, bytes, sizeof(number));
		return number;
	}
	if (field->type->is_signed && bytes[size - 1] & 0x80)
		number = UINT64_MAX;
	while (size--)
		number = number << 8 | bytes[size];
	return number;
}

void field_store(const struct field_def *field, void *record,
		 unsigned int index, u64 number)
{
	size_t size = field->type->size;

	memcpy(record + field->offset + index * size, &number, size);
}

unsigned int field_count(const struct field_def *field, const void *record)
{
	u16 size;

	if (field->type->count)
		return field->type->count;
	memcpy(&size, record + field->offset - sizeof(size), sizeof(size));
	return size / field->type->size;
}

bool field_is_unknown(const struct field_def *field, const void *record)
{
	const u8 *bytes = record + field->offset;

	if (!(field->flags & FIELD_OPTIONAL) || field->type->count != 1)
		return false;
	for (unsigned int i = 0; i < field->type->size; i++)
		if (bytes[i] != 0xff)
			return false;
	return true;
}

void dictionary_mark_redacted(struct dictionary *dictionary)
{
	for (int id = 0; id < RECORD_IDS; id++) {
		struct record_def *def = &dictionary->records[id];

		for (unsigned int i = 0; i < def->field_count; i++)
			if (!(def->fields[i].flags & FIELD_SAFE) ||
			    def->fields[i].meaning == MEANS_ERRNO_OF_RET)
				def->fields[i].flags |= FIELD_REDACTED;
	}
}
