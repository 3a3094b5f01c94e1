// SPDX-License-Identifier: MIT
/*
 * Page faults.  No tracepoint marks a fault's end, but perf's software counters
 * tick at both ends, and with a period of 1 each tick calls us.
 */
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "probe.h"

static const u64 counter_ids[] = {
	PERF_COUNT_SW_PAGE_FAULTS,
	PERF_COUNT_SW_PAGE_FAULTS_MIN,
	PERF_COUNT_SW_PAGE_FAULTS_MAJ,
};

struct fault_counters {
	struct rtmon_recording *recording;
	struct hlist_node hotplug;
	struct work_struct rearm;
	struct mutex lock; /* for the counters */
	struct {
		struct perf_event *counters[ARRAY_SIZE(counter_ids)];
		atomic_t stale;
	} cpus[];
};

static enum cpuhp_state hotplug_state;
/* The queue is unbound, so that its work keeps off isolated CPUs. */
static struct workqueue_struct *rearm_queue;

static u64 program_address(struct pt_regs *regs)
{
	if (user_mode(regs))
		return instruction_pointer(regs);
	if (!task_has_user_regs(current))
		return U64_MAX;
	return instruction_pointer(task_pt_regs(current));
}

/* The end's record is the beginning's with one more field. */
static void on_fault(struct perf_event *counter,
		     struct perf_sample_data *sample, struct pt_regs *regs)
{
	struct rtmon_recording *recording = counter->overflow_handler_context;
	bool ends = counter->attr.config != PERF_COUNT_SW_PAGE_FAULTS;
	struct rec_fault_end *event;

	event = target_event_begin(recording, ends ? EV_FAULT_END : EV_FAULT,
				   ends ? sizeof(struct rec_fault_end) :
					  sizeof(struct rec_fault));
	if (!event)
		return;
	event->address = sampled_address(sample);
	event->code = program_address(regs);
	event->in_kernel = !user_mode(regs);
	if (ends)
		event->major = counter->attr.config ==
			       PERF_COUNT_SW_PAGE_FAULTS_MAJ;
	event_commit(recording);
}

static void disarm(struct fault_counters *faults, unsigned int cpu)
{
	struct perf_event **counters = faults->cpus[cpu].counters;

	for (size_t i = 0; i < ARRAY_SIZE(counter_ids); i++) {
		if (!counters[i])
			continue;
		perf_event_release_kernel(counters[i]);
		counters[i] = NULL;
		probes_count(-1);
	}
}

static int arm(struct fault_counters *faults, unsigned int cpu)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.sample_period = 1,
					.pinned = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(counter_ids); i++) {
		struct perf_event *counter;

		attr.config = counter_ids[i];
		counter = perf_event_create_kernel_counter(
			&attr, cpu, NULL, on_fault, faults->recording);
		/* A CPU that perf counts as offline is armed when it is back. */
		if (IS_ERR(counter))
			return counter == ERR_PTR(-ENODEV) ? 0 :
							     PTR_ERR(counter);
		faults->cpus[cpu].counters[i] = counter;
		probes_count(1);
	}
	return 0;
}

static int arm_stale(struct fault_counters *faults)
{
	unsigned int cpu;
	int ret = 0;

	mutex_lock(&faults->lock);
	for_each_cpu(cpu, faults->recording->cpus) {
		if (!atomic_xchg(&faults->cpus[cpu].stale, false))
			continue;
		disarm(faults, cpu);
		ret = arm(faults, cpu) ?: ret;
	}
	mutex_unlock(&faults->lock);
	return ret;
}

/* perf drops a CPU's counters for good when the CPU goes offline. */
static void rearm(struct work_struct *work)
{
	if (arm_stale(container_of(work, struct fault_counters, rearm)))
		pr_warn("rtmon: cannot record a returning CPU's page faults\n");
}

/* Making a software counter takes the hotplug lock, which is held here. */
static int on_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct fault_counters *faults =
		container_of(node, struct fault_counters, hotplug);

	atomic_set(&faults->cpus[cpu].stale, true);
	queue_work(rearm_queue, &faults->rearm);
	return 0;
}

static int attach_faults(struct rtmon_recording *recording)
{
	struct fault_counters *faults;
	unsigned int cpu;
	int ret;

	faults = kzalloc(struct_size(faults, cpus, nr_cpu_ids), GFP_KERNEL);
	if (!faults)
		return -ENOMEM;
	recording->fault_counters = faults;
	faults->recording = recording;
	mutex_init(&faults->lock);
	INIT_WORK(&faults->rearm, rearm);

	/* The hotplug hook goes first, so that no CPU comes online unnoticed. */
	ret = cpuhp_state_add_instance_nocalls(hotplug_state, &faults->hotplug);
	if (ret)
		return ret;
	for_each_cpu(cpu, recording->cpus)
		atomic_set(&faults->cpus[cpu].stale, true);
	return arm_stale(faults);
}

static void detach_faults(struct rtmon_recording *recording)
{
	struct fault_counters *faults = recording->fault_counters;
	unsigned int cpu;

	if (!faults)
		return;
	if (!hlist_unhashed(&faults->hotplug))
		cpuhp_state_remove_instance_nocalls(hotplug_state,
						    &faults->hotplug);
	cancel_work_sync(&faults->rearm);
	for_each_cpu(cpu, recording->cpus)
		disarm(faults, cpu);
	/* A handler may have been running when its counter went. */
	synchronize_rcu();
	kfree(faults);
}

const struct probe_set fault_probes = {
	.needs = RTMON_CLASS(CLASS_VM),
	.name = "page_faults",
	.attach = attach_faults,
	.detach = detach_faults,
};

int __init faults_init(void)
{
	int ret;

	rearm_queue = alloc_workqueue("rtmon", WQ_UNBOUND, 0);
	if (!rearm_queue)
		return -ENOMEM;
	ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "rtmon:online",
				      on_cpu_online, NULL);
	if (ret < 0) {
		destroy_workqueue(rearm_queue);
		return ret;
	}
	hotplug_state = ret;
	return 0;
}

void faults_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
	destroy_workqueue(rearm_queue);
}
