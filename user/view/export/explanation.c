/* An explanation as JSON and as folded stacks. docs/explain.md describes both. */
#include "view/explanation.h"

#include "base/text.h"
#include "explain/gap.h"
#include "view/critical_path.h"
#include "view/export/json.h"

#include <math.h>

static cJSON *append_of_role(cJSON *list, enum role role)
{
	cJSON *item = json_append_object(list);

	json_add_text(item, "role", role_names[role]);
	return item;
}

static void add_roles(cJSON *list, const struct explanation *explanation)
{
	for (enum role role = 0; role_is_cost(role); role++) {
		const struct role_cost *cost = &explanation->roles[role];
		cJSON *item = cost->cpu_ns || cost->samples ? append_of_role(list, role) : NULL;

		if (!item)
			continue;
		json_add_short(item, "cpu_ns", round(cost->cpu_ns));
		json_add_short(item, "samples", cost->samples);
		json_add_short(item, "named_samples", cost->named_samples);
	}
}

static void add_causes(cJSON *list, const GArray *causes)
{
	for (guint i = 0; i < causes->len; i++) {
		const struct cause_cost *cost = &g_array_index(causes, struct cause_cost, i);
		cJSON *item = append_of_role(list, cost->role);

		json_add_text(item, "cause", cost->cause);
		cJSON_AddBoolToObject(item, "named", cost->named);
		json_add_short(item, "cpu_ns", round(cost->cpu_ns));
		json_add_short(item, "margin_ns", round(cost->margin_ns));
		json_add_short(item, "samples", cost->samples);
	}
}

static void add_syscalls(cJSON *list, const GArray *syscalls)
{
	for (guint i = 0; i < syscalls->len; i++) {
		const struct syscall_cost *cost = &g_array_index(syscalls, struct syscall_cost, i);
		cJSON *item = json_append_object(list);

		json_add_text(item, "name", cost->name);
		json_add_short(item, "cpu_ns", round(cost->cpu_ns));
		json_add_short(item, "count", cost->count);
	}
}

static void add_waits(cJSON *list, const GArray *waits)
{
	for (guint i = 0; i < waits->len; i++) {
		const struct wait_cost *cost = &g_array_index(waits, struct wait_cost, i);
		cJSON *item = append_of_role(list, cost->role);

		json_add_text(item, "cause", cost->cause);
		json_add_text(item, "function", cost->function);
		json_add_short(item, "blocked_ns", round(cost->blocked_ns));
		json_add_short(item, "runnable_ns", round(cost->runnable_ns));
		cJSON_AddBoolToObject(item, "idle", cost->idle);
	}
}

static void add_functions(cJSON *list, const GArray *functions)
{
	for (guint i = 0; i < functions->len; i++) {
		const struct function_cost *cost =
			&g_array_index(functions, struct function_cost, i);
		cJSON *item = append_of_role(list, cost->role);

		json_add_text(item, "name", cost->name);
		json_add_short(item, "cpu_ns", round(cost->cpu_ns));
	}
}

cJSON *explanation_to_json(const struct explanation *explanation)
{
	cJSON *json = cJSON_CreateObject();
	bool has_work = explanation->work_unit;

	json_add_text(json, "experiment", explanation->experiment);
	json_add_text(json, "case", explanation->case_name);
	json_add_text(json, "runtime", explanation->system);
	json_add_short(json, "trials", explanation->ordinary_trials);
	json_add_short(json, "profiled_trials", explanation->profiled->len);
	json_add_short(json, "unhooked_trials", explanation->unhooked_trials);
	json_add_short(json, "cpu_ns", round(explanation->cpu_ns));
	json_add_text(json, "work_unit", explanation->work_unit);
	json_add_short(json, "work", has_work ? explanation->work : NAN);
	json_add_short(json, "profiled_work", has_work ? explanation->profiled_work : NAN);
	add_roles(cJSON_AddArrayToObject(json, "roles"), explanation);
	add_causes(cJSON_AddArrayToObject(json, "causes"), explanation->causes);
	add_syscalls(cJSON_AddArrayToObject(json, "syscalls"), explanation->syscalls);
	add_waits(cJSON_AddArrayToObject(json, "waits"), explanation->waits);
	add_functions(cJSON_AddArrayToObject(json, "functions"), explanation->functions);
	json_add_critical_paths(json, explanation);
	json_add_texts(json, "notes", explanation->notes);
	return json;
}

static void add_gap(cJSON *json, const struct explanation *reference,
		    const struct explanation *explanation)
{
	g_autoptr(GArray) causes = gap_causes(reference, explanation);
	cJSON *gap = cJSON_AddObjectToObject(json, "gap"), *list;

	json_add_text(gap, "from", reference->system);
	json_add_short(gap, "named_share", gap_named_share(causes));
	list = cJSON_AddArrayToObject(gap, "causes");
	for (guint i = 0; i < causes->len; i++) {
		const struct gap_cause *cause = &g_array_index(causes, struct gap_cause, i);
		cJSON *item = append_of_role(list, cause->role);

		json_add_text(item, "cause", cause->cause);
		json_add_short(item, "ns_per_work", cause->cpu_ns - cause->reference_ns);
		json_add_short(item, "margin_ns", cause->margin_ns);
	}
}

void explanation_write_json(const struct explained_run *run, FILE *stream)
{
	g_autoptr(cJSON) json = cJSON_CreateObject();
	cJSON *results;

	json_add_short(json, "format_version", JSON_OUTPUT_FORMAT);
	results = cJSON_AddArrayToObject(json, "results");
	for (guint i = 0; i < run->cases->len; i++) {
		const GPtrArray *explanations = run->cases->pdata[i];

		for (guint j = 0; j < explanations->len; j++) {
			cJSON *result = explanation_to_json(explanations->pdata[j]);

			if (j && gap_exists(explanations->pdata[0], explanations->pdata[j]))
				add_gap(result, explanations->pdata[0], explanations->pdata[j]);
			cJSON_AddItemToArray(results, result);
		}
	}
	json_write(stream, json);
	fputc('\n', stream);
}

/* A function may be called anything, and a semicolon would make two frames of it. */
static const char *folded_name(GHashTable *names, const char *name)
{
	char *safe = g_hash_table_lookup(names, name);

	if (!safe) {
		safe = g_strdelimit(text_printable(name), ";", ':');
		g_hash_table_insert(names, (void *)name, safe);
	}
	return safe;
}

void explanation_write_stacks(const struct explanation *explanation, const char *prefix,
			      FILE *stream)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	for (guint i = 0; i < explanation->stacks->len; i++) {
		const struct stack_cost *stack =
			&g_array_index(explanation->stacks, struct stack_cost, i);

		fprintf(stream, "%s;%s", folded_name(names, prefix), role_names[stack->role]);
		for (unsigned int j = 0; j < stack->frames.depth; j++) {
			putc_unlocked(';', stream);
			fputs_unlocked(folded_name(names, stack->frames.names[j]), stream);
		}
		fprintf(stream, " %.0f\n", stack->cpu_ns);
	}
}

void explanation_write_folded(const struct explained_run *run, FILE *stream)
{
	for (guint i = 0; i < run->cases->len; i++) {
		const GPtrArray *explanations = run->cases->pdata[i];

		for (guint j = 0; j < explanations->len; j++) {
			const struct explanation *explanation = explanations->pdata[j];

			explanation_write_stacks(explanation, explanation->system, stream);
		}
	}
}
