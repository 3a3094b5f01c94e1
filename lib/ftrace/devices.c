// SPDX-License-Identifier: MIT
/* Disks and the network. */
#include <stdio.h>

#include "lib/ftrace/rules.h"

#define MINOR_BITS 20
#define SECTOR_SIZE 512

/* The kernel prints it as 8,0 and stores it as one number. */
static u16 label_of_disk(struct translator *translator,
			 const struct ftrace_event *event)
{
	u32 device = ftrace_below(event, "dev", UNKNOWN_32);
	const char *text = ftrace_text(event, "dev");
	char name[24];

	if (device != UNKNOWN_32) {
		snprintf(name, sizeof(name), "%u,%lu", device >> MINOR_BITS,
			 device & (BIT(MINOR_BITS) - 1));
		text = name;
	}
	return text ? translator_label(translator, LABEL_DISK, UNKNOWN_32,
				       text) :
		      UNKNOWN_16;
}

/* A leading F asks for a flush before the operation itself. */
static u8 direction_of(const char *rwbs, u32 bytes)
{
	bool flushes_first = rwbs[0] == 'F' && rwbs[1] &&
			     strchr("RWDFN", rwbs[1]);

	switch (rwbs[flushes_first]) {
	case 'R':
		return DIRECTION_READ;
	case 'W':
		return bytes ? DIRECTION_WRITE : DIRECTION_FLUSH;
	case 'F':
		return DIRECTION_FLUSH;
	case 'D':
		return DIRECTION_DISCARD;
	default:
		return DIRECTION_OTHER;
	}
}

/* A completion's record is the others' with one more field. */
static bool take_transfer(struct translator *translator,
			  const struct ftrace_event *event, int id)
{
	u32 sectors =
		ftrace_below(event, "nr_sector", UNKNOWN_32 / SECTOR_SIZE);
	const char *rwbs = ftrace_text(event, "rwbs");
	u16 device = label_of_disk(translator, event);
	struct rec_disk_done *record;
	s64 sector, error;

	if (!rwbs || sectors == UNKNOWN_32 / SECTOR_SIZE ||
	    !ftrace_decimal(event, "sector", &sector))
		return false;
	/* The end of a flush sequence, whose steps were each recorded. */
	if (id == EV_DISK_DONE && !sectors && rwbs[0] == 'W')
		return false;
	record = translator_add(translator, event, id);
	record->device = device;
	record->bytes = sectors * SECTOR_SIZE;
	record->direction = direction_of(rwbs, record->bytes);
	record->sector = sectors ? sector : UINT64_MAX;
	if (id == EV_DISK_DONE)
		record->error = ftrace_decimal(event, "error|errors", &error) &&
						error ?
					-(u64)error :
					UNKNOWN_8;
	return true;
}

static u16 label_of_interface(struct translator *translator,
			      const struct ftrace_event *event)
{
	const char *name = ftrace_text(event, "dev|name|dev_name");

	if (!name || !*name || !strcmp(name, "(no_device)"))
		return UNKNOWN_16;
	return translator_label(translator, LABEL_INTERFACE, UNKNOWN_32, name);
}

/* Sending and receiving have one layout. */
static bool take_packet(struct translator *translator,
			const struct ftrace_event *event, int id)
{
	u32 bytes = ftrace_below(event, "len", UNKNOWN_32);
	u16 device = label_of_interface(translator, event);
	struct rec_net_send *record;

	if (bytes == UNKNOWN_32)
		return false;
	record = translator_add(translator, event, id);
	record->device = device;
	record->protocol = ftrace_below(event, "protocol", UNKNOWN_16);
	record->bytes = bytes;
	return true;
}

static bool take_poll(struct translator *translator,
		      const struct ftrace_event *event, int how)
{
	u16 work = ftrace_below(event, "work", UNKNOWN_16);
	u16 budget = ftrace_below(event, "budget", UNKNOWN_16);
	u16 device = label_of_interface(translator, event);
	struct rec_net_poll *record;

	if (work == UNKNOWN_16 || budget == UNKNOWN_16)
		return false;
	record = translator_add(translator, event, EV_NET_POLL);
	record->device = device;
	record->work = work;
	record->budget = budget;
	return true;
}

/* Text may have the place's name, and no address. */
static bool take_drop(struct translator *translator,
		      const struct ftrace_event *event, int how)
{
	const char *name = ftrace_text(event, "reason");
	u16 reason = name ? translator_label(translator, LABEL_REASON,
					     UNKNOWN_32, name) :
			    UNKNOWN_16;
	struct rec_net_drop *record;
	u64 site;

	if (!ftrace_find(event, "location"))
		return false;
	record = translator_add(translator, event, EV_NET_DROP);
	record->reason = reason;
	record->protocol = ftrace_below(event, "protocol", UNKNOWN_16);
	record->bytes = UNKNOWN_32;
	record->site = ftrace_hex(event, "location", &site) ? site : UINT64_MAX;
	return true;
}

static bool take_resend(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	u32 local = ftrace_below(event, "sport", UNKNOWN_32);
	u32 remote = ftrace_below(event, "dport", UNKNOWN_32);
	struct rec_net_resend *record;

	if (local > UINT16_MAX || remote > UINT16_MAX)
		return false;
	record = translator_add(translator, event, EV_NET_RESEND);
	record->local_port = local;
	record->remote_port = remote;
	record->bytes = UNKNOWN_32;
	return true;
}

const struct rule device_rules[] = {
	{ "block_getrq", take_transfer, EV_DISK_QUEUE },
	{ "block_rq_issue", take_transfer, EV_DISK_ISSUE },
	{ "block_rq_complete", take_transfer, EV_DISK_DONE },
	{ "net_dev_start_xmit", take_packet, EV_NET_SEND },
	{ "netif_receive_skb", take_packet, EV_NET_RECEIVE },
	{ "napi_poll", take_poll },
	{ "kfree_skb", take_drop },
	{ "tcp_retransmit_skb", take_resend },
	{},
};
