// SPDX-License-Identifier: MIT
#include "convert/import/ctf/graph.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "convert/import/subprocess.h"

/*
 * The process may use this much for each trace and stream, far above a real
 * need.
 */
#define TRACE_MEMORY (64UL << 20)
#define STREAM_MEMORY (16UL << 20)

struct ctf_graph {
	bt_graph *handle;
	const bt_component_class_source *reader;
	ARRAY(struct ctf_port) ports;
	ctf_ports_fn *fn;
	void *arg;
	struct error *err;
	int result;
};

void ctf_mute(bool muted)
{
	static int terminal = -1, nowhere = -1;

	if (terminal < 0) {
		terminal = dup(STDERR_FILENO);
		nowhere = open("/dev/null", O_WRONLY);
	}
	dup2(muted ? nowhere : terminal, STDERR_FILENO);
}

void ctf_take_cause(struct error *cause)
{
	const bt_error *error = bt_current_thread_take_error();
	const char *text = "libbabeltrace2 gives no cause";
	size_t size;

	if (error && bt_error_get_cause_count(error))
		text = bt_error_cause_get_message(
			bt_error_borrow_cause_by_index(error, 0));
	/* What follows a colon is the library's own state, such as addresses. */
	size = strcspn(text, ":");
	size -= size && text[size - 1] == '.';
	error_set(cause, 0, "%.*s", (int)size, text);
	if (error)
		bt_error_release(error);
}

static int refuse(struct error *err)
{
	ctf_take_cause(err);
	return CTF_REFUSED;
}

/*
 * Only the system's own plugin is loaded, so that none in the search path is
 * run.
 */
static int load_reader(struct ctf_graph *graph, struct error *err)
{
	const bt_plugin *plugin = NULL;

	bt_plugin_find("ctf", BT_FALSE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE,
		       &plugin);
	bt_current_thread_clear_error();
	if (plugin)
		graph->reader =
			bt_plugin_borrow_source_component_class_by_name_const(
				plugin, "fs");
	if (!graph->reader)
		return error_set(
			err, -ENOPKG,
			"is CTF, but libbabeltrace2's plugin `ctf` is not installed");
	return 0;
}

/* Rotation and snapshots spread a trace over directories; they share its UUID. */
static const char *uuid_of(const struct ctf_graph *graph,
			   const struct ctf_input *input)
{
	bt_value *question = must(bt_value_map_create());
	const bt_value *answer = NULL, *group = NULL;
	bt_query_executor *query;

	bt_value_map_insert_string_entry(question, "type", "directory");
	bt_value_map_insert_string_entry(question, "input", input->path);
	query = must(bt_query_executor_create(
		bt_component_class_source_as_component_class_const(
			graph->reader),
		"babeltrace.support-info", question));
	bt_query_executor_set_logging_level(query, BT_LOGGING_LEVEL_NONE);
	if (bt_query_executor_query(query, &answer) ==
		    BT_QUERY_EXECUTOR_QUERY_STATUS_OK &&
	    bt_value_is_map(answer))
		group = bt_value_map_borrow_entry_value_const(answer, "group");
	bt_current_thread_clear_error();
	return group ? bt_value_string_get(group) : NULL;
}

static int add_source(struct ctf_graph *graph, const struct ctf_input *input,
		      bt_value *paths, struct error *err)
{
	bt_value *settings = must(bt_value_map_create());
	const bt_component_source *source;

	bt_value_map_insert_entry(settings, "inputs", paths);
	if (bt_graph_add_source_component(graph->handle, graph->reader,
					  input->path, settings,
					  BT_LOGGING_LEVEL_NONE, &source))
		return refuse(err);
	for (u64 i = 0; i < bt_component_source_get_output_port_count(source);
	     i++)
		*array_push(&graph->ports) = (struct ctf_port){
			input,
			bt_component_source_borrow_output_port_by_index_const(
				source, i)
		};
	return 0;
}

static size_t first_alike(const char *const *uuids, size_t place)
{
	for (size_t i = 0; uuids[place] && i < place; i++)
		if (uuids[i] && !strcmp(uuids[i], uuids[place]))
			return i;
	return place;
}

static int add_sources(struct ctf_graph *graph, const struct ctf_input *inputs,
		       size_t count, struct error *err)
{
	const char **uuids = new_zeroed(const char *, count);
	bt_value **paths = new_zeroed(bt_value *, count);
	int ret = 0;

	for (size_t i = 0; i < count; i++) {
		size_t first;

		if (count > 1 && !inputs[i].is_damaged)
			uuids[i] = uuid_of(graph, &inputs[i]);
		first = first_alike(uuids, i);
		paths[first] = paths[first] ?: must(bt_value_array_create());
		bt_value_array_append_string_element(paths[first],
						     inputs[i].path);
	}
	for (size_t i = 0; !ret && i < count; i++)
		if (paths[i])
			ret = add_source(graph, &inputs[i], paths[i], err);
	free(paths);
	free(uuids);
	return ret;
}

static bt_component_class_initialize_method_status
add_ports(bt_self_component_sink *sink,
	  bt_self_component_sink_configuration *configuration,
	  const bt_value *settings, void *arg)
{
	struct ctf_graph *graph = arg;
	char name[24];

	bt_self_component_set_data(
		bt_self_component_sink_as_self_component(sink), graph);
	for (size_t i = 0; i < graph->ports.count; i++) {
		snprintf(name, sizeof(name), "%zu", i);
		if (bt_self_component_sink_add_input_port(sink, name, NULL,
							  NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

/* Iterators can be used only inside this call, so it does the whole job. */
static bt_component_class_sink_consume_method_status
consume(bt_self_component_sink *sink)
{
	struct ctf_graph *graph = bt_self_component_get_data(
		bt_self_component_sink_as_self_component(sink));

	for (size_t i = 0; i < graph->ports.count; i++)
		if (bt_message_iterator_create_from_sink_component(
			    sink,
			    bt_self_component_sink_borrow_input_port_by_index(
				    sink, i),
			    &graph->ports.at[i].iterator))
			return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	ctf_mute(false);
	graph->result = graph->fn(graph->arg, graph->ports.at,
				  graph->ports.count, graph->err);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
}

static int run_sink(struct ctf_graph *graph, struct error *err)
{
	bt_component_class_sink *class =
		must(bt_component_class_sink_create("rtview", consume));
	const bt_component_sink *sink;

	bt_component_class_sink_set_initialize_method(class, add_ports);
	if (!graph->ports.count)
		return graph->fn(graph->arg, NULL, 0, err);
	if (bt_graph_add_sink_component_with_initialize_method_data(
		    graph->handle, class, "rtview", NULL, graph,
		    BT_LOGGING_LEVEL_NONE, &sink))
		return refuse(err);
	for (size_t i = 0; i < graph->ports.count; i++)
		if (bt_graph_connect_ports(
			    graph->handle, graph->ports.at[i].output,
			    bt_component_sink_borrow_input_port_by_index_const(
				    sink, i),
			    NULL))
			return refuse(err);
	return bt_graph_run(graph->handle) ? refuse(err) : graph->result;
}

/* The library keeps every stream's file open. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int ctf_graph_run(const struct ctf_input *inputs, size_t count,
		  ctf_ports_fn *fn, void *arg, struct error *err)
{
	struct ctf_graph graph = { .fn = fn, .arg = arg, .err = err };
	int ret;

	allow_many_files();
	subprocess_limit_memory(count * TRACE_MEMORY);
	bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
	ctf_mute(true);
	graph.handle = must(bt_graph_create(0));
	ret = load_reader(&graph, err) ?:
					 add_sources(&graph, inputs, count, err);
	subprocess_limit_memory(graph.ports.count * STREAM_MEMORY);
	ret = ret ?: run_sink(&graph, err);
	ctf_mute(false);
	free(graph.ports.at);
	return ret;
}
