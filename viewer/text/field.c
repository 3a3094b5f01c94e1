// SPDX-License-Identifier: MIT
#include "viewer/text/field.h"

#include "viewer/text/names.h"

static const struct record_def *def_of(const struct model *model,
				       const struct event *event)
{
	return &model_dictionary(model)->records[event->record.id];
}

static const struct label *label_of(const struct model *model,
				    const struct event *event)
{
	const struct record_def *def = def_of(model, event);

	for_each_field(field, def)
		if (field->meaning == MEANS_LABEL && field->type->size &&
		    field->type->count)
			return model_label(model,
					   field_number(field,
							event->record.data, 0));
	return model_label(model, NO_LABEL);
}

static bool known(u64 *number, u64 value, u64 unknown)
{
	*number = value;
	return value != unknown;
}

static bool error_of(const struct event *event, u64 *number)
{
	const struct rec_syscall_end *end = event->record.data;

	if (event->record.id != EV_SYSCALL_END)
		return false;
	*number = -(u64)end->ret;
	return *number && *number <= MAX_ERRNO;
}

static bool derive(const struct model *model, const struct event *event,
		   enum field_meaning meaning, u64 *number)
{
	switch (meaning) {
	case MEANS_LABEL_LEVEL:
		return known(number, label_of(model, event)->level, UNKNOWN_8);
	case MEANS_LABEL_IRQ:
		return known(number, label_of(model, event)->irq, UNKNOWN_32);
	case MEANS_LABEL_VECTOR:
		return known(number, label_of(model, event)->vector,
			     UNKNOWN_16);
	case MEANS_LABEL_ITS_KIND:
		return known(number, label_of(model, event)->kind, UNKNOWN_8);
	case MEANS_OWN_TID:
		return known(number, event->record.tid, NO_TID);
	case MEANS_OWN_TIME:
		return known(number, event->record.ns, NO_TIME);
	case MEANS_SYSCALL_NAME:
		return known(number, event->who, UNKNOWN_32);
	case MEANS_ERRNO_OF_RET:
		return error_of(event, number);
	case MEANS_DURATION:
		return known(number, event->duration_ns, NO_TIME);
	case MEANS_DISK_ASKER:
		return event->other != NO_TASK &&
		       known(number, model_task(model, event->other)->tid,
			     NO_TID);
	default:
		return false;
	}
}

static bool is_call_number(const struct event *event,
			   const struct field_def *field)
{
	return (event->record.id == EV_SYSCALL_BEGIN ||
		event->record.id == EV_SYSCALL_END) &&
	       field->offset == offsetof(struct rec_syscall_end, nr);
}

/* rt_sigreturn ends with no number of its own, and takes its beginning's. */
static bool call_number(const struct event *event, u64 *number)
{
	const struct rec_syscall_end *call = event->record.data;

	*number = call->nr == -1 ? (s64)CALL_NR(event->who) : call->nr;
	return call->abi != ABI_NAMED &&
	       (call->nr != -1 || event->who != UNKNOWN_32);
}

bool event_number(const struct model *model, const struct event *event,
		  const struct field_def *field, unsigned int index,
		  u64 *number)
{
	const void *data = event->record.data;

	if (field->flags & FIELD_REDACTED)
		return false;
	if (!field->type->size)
		return !index && derive(model, event, field->meaning, number);
	if (field->type->count == 1 ?
		    index :
		    field_is_string(field) || index >= field_count(field, data))
		return false;
	if (is_call_number(event, field))
		return call_number(event, number);
	if (field->flags & FIELD_OPTIONAL && field_is_unknown(field, data))
		return false;
	*number = field_number(field, data, index);
	if (field->meaning == MEANS_CLOCK)
		*number = log_clock_to_ns(model_log(model), &event->record,
					  *number);
	return true;
}

bool event_next_pair(const struct event *event, const struct field_def *field,
		     struct pair *pair)
{
	const char *start = event->record.data + field->offset;
	const char *end = start + field_count(field, event->record.data);
	const char *name = pair->value ? strchr(pair->value, '\0') + 1 : start;
	const char *gap = memchr(name, '\0', end - name);

	if (!gap || !memchr(gap + 1, '\0', end - gap - 1))
		return false;
	*pair = (struct pair){ name, gap + 1 };
	return true;
}

const char *number_name(const struct model *model,
			const struct field_def *field, u64 number)
{
	switch (field->meaning) {
	case MEANS_LABEL:
		return model_label(model, number)->name;
	case MEANS_LABEL_ITS_KIND:
		return enum_name(MEANS_LABEL_KIND, number);
	case MEANS_SYSCALL_NAME:
		return syscall_name(number);
	case MEANS_ERRNO:
	case MEANS_ERRNO_OF_RET:
		return errno_name(number);
	default:
		return enum_name(field->meaning, number);
	}
}
