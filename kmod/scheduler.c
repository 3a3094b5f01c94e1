// SPDX-License-Identifier: MIT
/*
 * What the module knows of the scheduler, as read-only parameters.  The kernel
 * shows the same only in debugfs, which may be unmounted or locked down.
 */
#include <linux/module.h>

#include "probe.h"

static const char *preemption_model(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return "rt";
	if (!PREEMPT_MODEL_IS_KNOWN)
		return "";
	if (preempt_model_none())
		return "none";
	if (preempt_model_voluntary())
		return "voluntary";
	if (preempt_model_full())
		return "full";
	return preempt_model_lazy() ? "lazy" : "";
}

static const char *fair_server(void)
{
	return __is_defined(HAVE_FAIR_SERVER) ? "yes" : "no";
}

/* The fair server replaced the real-time budget, except that of cgroups. */
static const char *rt_throttling(void)
{
	if (IS_ENABLED(CONFIG_RT_GROUP_SCHED))
		return "cgroups";
	return __is_defined(HAVE_FAIR_SERVER) ? "no" : "yes";
}

static int show_answer(char *buffer, const struct kernel_param *param)
{
	const char *(*answer)(void) = param->arg;

	return sysfs_emit(buffer, "%s\n", answer());
}

static const struct kernel_param_ops answer_ops = {
	.get = show_answer,
	.set = probe_refuse_parameter
};

module_param_cb(preemption, &answer_ops, preemption_model, 0444);
MODULE_PARM_DESC(preemption, "the preemption model now in use (read-only)");
module_param_cb(fair_server, &answer_ops, fair_server, 0444);
MODULE_PARM_DESC(fair_server, "whether the kernel has one (read-only)");
module_param_cb(rt_throttling, &answer_ops, rt_throttling, 0444);
MODULE_PARM_DESC(rt_throttling,
		 "whether the kernel enforces the real-time budget (read-only)");
