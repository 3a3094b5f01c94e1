// SPDX-License-Identifier: MIT
/* Packets: where, when and how long, never what they hold. */
#include <linux/netdevice.h>
#include <net/sock.h>
#include <trace/events/napi.h>
#include <trace/events/net.h>
#include <trace/events/skb.h>
#include <trace/events/tcp.h>

#include "probe.h"

static u16 label_of_device(struct rtmon_recording *recording,
			   const struct net_device *device)
{
	if (!device || !device->name[0])
		return UNKNOWN_16;
	return label_of_name(recording->labels, LABEL_INTERFACE, 0,
			     device->name);
}

static u16 label_of_reason(struct rtmon_recording *recording, u32 reason)
{
	if (reason == NO_DROP_REASON)
		return UNKNOWN_16;
	return label_find(recording->labels, LABEL_REASON, reason, 0, 0, "");
}

/* Sending and receiving have one layout. */
static void record_packet(struct rtmon_recording *recording, u8 id,
			  const struct sk_buff *skb,
			  const struct net_device *device)
{
	struct rec_net_send *event;

	event = target_event_begin(recording, id, sizeof(*event));
	if (!event)
		return;
	event->device = label_of_device(recording, device);
	event->protocol = ntohs(skb->protocol);
	event->bytes = skb->len;
	event_commit(recording);
}

static void on_send(void *data, const struct sk_buff *skb,
		    const struct net_device *device)
{
	record_packet(data, EV_NET_SEND, skb, device);
}

static void on_receive(void *data, struct sk_buff *skb)
{
	record_packet(data, EV_NET_RECEIVE, skb, skb->dev);
}

static void on_poll(void *data, struct napi_struct *napi, int work, int budget)
{
	struct rec_net_poll *event;

	event = target_event_begin(data, EV_NET_POLL, sizeof(*event));
	if (!event)
		return;
	event->device = label_of_device(data, napi->dev);
	event->work = clamp(work, 0, (int)U16_MAX);
	event->budget = clamp(budget, 0, (int)U16_MAX);
	event_commit(data);
}

/* skb->dev shares its room with other fields by now, so it is left alone. */
static void on_drop(void *data, struct sk_buff *skb, void *site, u32 reason)
{
	struct rtmon_recording *recording = data;
	struct rec_net_drop *event;

	event = target_event_begin(recording, EV_NET_DROP, sizeof(*event));
	if (!event)
		return;
	event->reason = label_of_reason(recording, reason);
	event->protocol = ntohs(skb->protocol);
	event->bytes = skb->len;
	event->site = (unsigned long)site;
	event_commit(recording);
}

static void on_resend(void *data, const struct sock *sk,
		      const struct sk_buff *skb, int error)
{
	struct rec_net_resend *event;

	/* Newer kernels also report a try that sent nothing. */
	if (error)
		return;
	event = target_event_begin(data, EV_NET_RESEND, sizeof(*event));
	if (!event)
		return;
	event->local_port = sk->sk_num;
	event->remote_port = ntohs(sk->sk_dport);
	event->bytes = skb->len;
	event_commit(data);
}

ADAPT(kfree_skb, on_drop)
ADAPT(tcp_retransmit_skb, on_resend)

static const struct probe probes[] = {
	PROBE(net_dev_start_xmit, on_send),
	PROBE(netif_receive_skb, on_receive),
	PROBE(napi_poll, on_poll),
	ADAPTED_PROBE(kfree_skb),
	ADAPTED_PROBE(tcp_retransmit_skb),
	{},
};

const struct probe_set net_probes = {
	.needs = RTMON_CLASS(CLASS_NET),
	.probes = probes,
};
