#include "explain/explanation.h"

#include "base/text.h"
#include "model/result.h"

#include <math.h>

#define Z_95 1.96

double role_sampled_ns(const struct role_cost *role)
{
	return role->cpu_ns - role->divided_ns;
}

/* The role's total is uncertain, and so is its share: Agresti and Coull's interval. */
double role_margin_ns(const struct role_cost *role, double samples)
{
	double all = role->samples + 4.0, share = (samples + 2) / all;

	if (!role->samples)
		return role_sampled_ns(role);
	return hypot(role->margin_ns * samples / role->samples,
		     role_sampled_ns(role) * Z_95 * sqrt(share * (1 - share) / all));
}

static void stack_clear(void *stack)
{
	g_free(((struct stack_cost *)stack)->frames.names);
}

struct explanation *explanation_new(void)
{
	struct explanation explanation = {
		.profiled = g_ptr_array_new_with_free_func((GDestroyNotify)result_free),
		.cpu_ns = NAN,
		.work = 1,
		.profiled_work = 1,
		.stacks = g_array_new(false, false, sizeof(struct stack_cost)),
		.causes = g_array_new(false, false, sizeof(struct cause_cost)),
		.functions = g_array_new(false, false, sizeof(struct function_cost)),
		.syscalls = g_array_new(false, false, sizeof(struct syscall_cost)),
		.waits = g_array_new(false, false, sizeof(struct wait_cost)),
		.notes = g_ptr_array_new_with_free_func(g_free),
	};

	g_array_set_clear_func(explanation.stacks, stack_clear);
	return g_memdup2(&explanation, sizeof(explanation));
}

void explanation_free(struct explanation *explanation)
{
	if (!explanation)
		return;
	g_ptr_array_unref(explanation->profiled);
	g_array_unref(explanation->stacks);
	g_array_unref(explanation->causes);
	g_array_unref(explanation->functions);
	g_array_unref(explanation->syscalls);
	g_array_unref(explanation->waits);
	for (enum path_kind kind = 0; kind < PATH_KIND_COUNT; kind++)
		critical_path_free(explanation->paths[kind]);
	g_ptr_array_unref(explanation->notes);
	g_free(explanation);
}

void explanation_note(struct explanation *explanation, const char *format, ...)
{
	g_ptr_array_add(explanation->notes, TEXT_FORMATTED(format));
}

const struct syscall_cost *explanation_syscall(const struct explanation *explanation,
					       const char *name)
{
	for (guint i = 0; i < explanation->syscalls->len; i++)
		if (g_array_index(explanation->syscalls, struct syscall_cost, i).name == name)
			return &g_array_index(explanation->syscalls, struct syscall_cost, i);
	return NULL;
}
