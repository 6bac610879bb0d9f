#include "explain/causes.h"

#include "explain/cause_rules.h"
#include "model/role_rule.h"
#include "symbols/syscalls.h"

#include <fnmatch.h>

/* What the patterns say of one frame, whatever stack it is in. */
struct frame_match {
	GPtrArray *rules;  /* those that have a glob for it, the strongest first */
	const char *spelt; /* the system call that its name spells, if a rule asks */
	const char *entry; /* the system call whose entry point in the kernel it is */
};

/* fnmatch() is slow in a UTF-8 locale, and a glob's first plain text rules out most frames. */
struct glob {
	const char *pattern;
	const char *plain; /* interned */
	struct cause_rule *rule;
};

struct causes {
	GArray *rules;
	GArray *globs; /* of all rules' frames, in their order */
	GHashTable *frames;
};

static void frame_match_free(void *match)
{
	g_ptr_array_unref(((struct frame_match *)match)->rules);
	g_free(match);
}

static struct glob glob_of(const char *pattern, struct cause_rule *rule)
{
	const char *start = pattern + (*pattern == '*');
	g_autofree char *plain = g_strndup(start, strcspn(start, "*?[\\"));

	return (struct glob){ pattern, g_intern_string(plain), rule };
}

static GArray *list_globs(const GArray *rules)
{
	GArray *globs = g_array_new(false, false, sizeof(struct glob));

	for (guint i = 0; i < rules->len; i++) {
		struct cause_rule *rule = &g_array_index(rules, struct cause_rule, i);

		for (const char **pattern = rule->frames; pattern && *pattern; pattern++) {
			struct glob glob = glob_of(*pattern, rule);

			g_array_append_val(globs, glob);
		}
	}
	return globs;
}

struct causes *causes_load(GError **error)
{
	struct causes causes = { .rules = cause_rules_load(error) };

	if (!causes.rules)
		return NULL;
	causes.globs = list_globs(causes.rules);
	causes.frames = g_hash_table_new_full(NULL, NULL, NULL, frame_match_free);
	return g_memdup2(&causes, sizeof(causes));
}

void causes_free(struct causes *causes)
{
	if (!causes)
		return;
	g_array_unref(causes->rules);
	g_array_unref(causes->globs);
	g_hash_table_unref(causes->frames);
	g_free(causes);
}

static bool glob_matches(const struct glob *glob, const char *name)
{
	bool may = *glob->pattern == '*' || !*glob->plain || *glob->plain == *name;

	return may && strstr(name, glob->plain) && !fnmatch(glob->pattern, name, 0);
}

static bool has_glob_for(const char **globs, const char *name)
{
	for (; *globs; globs++)
		if (!fnmatch(*globs, name, 0))
			return true;
	return false;
}

static const char *entry_point_of(const char *frame)
{
	const char *call = g_str_has_prefix(frame, "__") ? strstr(frame, "64_sys_") : NULL;

	return call ? g_intern_string(call + strlen("64_sys_")) : NULL;
}

static const struct frame_match *match_of(struct causes *causes, const char *frame)
{
	struct frame_match *match = g_hash_table_lookup(causes->frames, frame);
	const char *dot;

	if (match)
		return match;
	match = g_new0(struct frame_match, 1);
	match->rules = g_ptr_array_new();
	match->entry = entry_point_of(frame);
	dot = strrchr(frame, '.');
	for (guint i = 0; i < causes->globs->len; i++) {
		const struct glob *glob = &g_array_index(causes->globs, struct glob, i);

		if (!glob_matches(glob, frame))
			continue;
		g_ptr_array_add(match->rules, glob->rule);
		if (!g_strcmp0(glob->rule->call, CALL_BY_NAME))
			match->spelt = syscall_spelt_like(dot ? dot + 1 : frame);
	}
	g_hash_table_insert(causes->frames, (void *)frame, match);
	return match;
}

/* What the frames have said so far, going from the root to the leaf. */
struct findings {
	const char *cause, *fallback, *wait, *guest_call, *host_call;
	const struct cause_rule *request;
	bool ignored;
};

static void apply(const struct cause_rule *rule, struct findings *found)
{
	found->ignored |= rule->ignore;
	if (rule->cause)
		*(rule->fallback ? &found->fallback : &found->cause) = rule->cause;
	found->wait = rule->wait ?: found->wait;
	if (rule->request && (!found->request || rule < found->request))
		found->request = rule;
}

static bool is_for(const struct cause_rule *rule, const struct stack_facts *stack)
{
	return (!rule->roles || rule->roles & ROLE_BIT(stack->role)) &&
	       (!rule->stub || stack->stub) &&
	       (!rule->programs ||
		(stack->program && has_glob_for(rule->programs, stack->program)));
}

static struct findings search(struct causes *causes, const struct stack_facts *stack)
{
	struct findings found = { .host_call = stack->syscall };

	for (guint i = causes->rules->len; stack->program && i--;) {
		const struct cause_rule *rule = &g_array_index(causes->rules, struct cause_rule, i);

		if (!rule->frames && is_for(rule, stack))
			apply(rule, &found);
	}
	for (unsigned int i = 0; i < stack->frames.depth; i++) {
		const struct frame_match *match = match_of(causes, stack->frames.names[i]);
		const char *call = NULL;

		for (guint j = match->rules->len; j--;) {
			const struct cause_rule *rule = match->rules->pdata[j];

			if (!is_for(rule, stack))
				continue;
			apply(rule, &found);
			if (rule->call)
				call = g_str_equal(rule->call, CALL_BY_NAME) ? match->spelt
									     : rule->call;
		}
		found.host_call = found.host_call ?: match->entry;
		/* A handler may use another's code. A rule for what is around it no longer counts.
		 */
		if (call && !found.guest_call) {
			found.guest_call = call;
			found.cause = NULL;
		}
	}
	return found;
}

static const char *joined(const char *first, const char *second, const char *third)
{
	g_autofree char *text = g_strconcat(first, second, third, NULL);

	return g_intern_string(text);
}

const char *cause_of_call(const char *before, const char *call)
{
	return joined(before, call, "()");
}

static const char *cause_from(const struct findings *found, const struct stack_facts *stack)
{
	bool serves_guest = stack->role == ROLE_SENTRY || stack->stub;

	if (stack->exit)
		return joined("VM exit: ", stack->exit, "");
	if (found->cause)
		return found->cause;
	/* Outside KVM, a VMM's vCPU thread does nothing else. */
	if (stack->vcpu && stack->role == ROLE_VMM)
		return g_intern_static_string("VM exits that the VMM emulates");
	if (found->guest_call)
		return cause_of_call("", found->guest_call);
	if (found->host_call)
		return cause_of_call(serves_guest ? "the host's " : "", found->host_call);
	if (stack->role == ROLE_PAYLOAD && stack->frames.user_depth == stack->frames.depth)
		return g_intern_static_string("its own code");
	return found->fallback ?: g_intern_static_string(CAUSE_UNNAMED);
}

struct classification causes_classify(struct causes *causes, const struct stack_facts *stack)
{
	struct findings found = search(causes, stack);
	const char *cause = cause_from(&found, stack);

	if (found.ignored)
		return (struct classification){ g_intern_static_string("ovtrace's hooks"), true,
						NULL, NULL };
	if (found.wait && stack->asleep)
		cause = cause == found.fallback ? found.wait : joined(cause, ": ", found.wait);
	return (struct classification){
		.cause = cause,
		.call = stack->role == ROLE_PAYLOAD && !stack->stub ? found.host_call
								    : found.guest_call,
		.request = found.request ? found.request->request : NULL,
	};
}
