/* Gathers stacks into what people know, by the patterns in runtimes/causes/. */
#pragma once

#include "base/error.h"
#include "model/auto.h"
#include "model/stack_record.h"

#define CAUSE_UNNAMED "no known cause"
/* Code that all requests between Sentry and Gofer pass through. */
#define REQUEST_OF_ANY_KIND "any"

struct stack_facts {
	enum role role;
	bool stub; /* a process in which a Sentry runs the payload's code */
	struct frames frames;
	const char *syscall; /* the host's, if one is under way and no frame tells */
	const char *exit;    /* the reason of the VM exit that is being handled */
	bool asleep;	     /* it is where a thread stopped, and not a sample of one that ran */
	bool vcpu;
	const char *program; /* its executable's name, or NULL */
};

/* All texts are interned. */
struct classification {
	const char *cause;
	bool profilers;	     /* it is work that only a profiled trial does */
	const char *call;    /* the payload's system call that this serves, or NULL */
	const char *request; /* the kind of request between Sentry and Gofer, or NULL */
};

struct causes;

/* The user's patterns, then the built-in ones. */
struct causes *causes_load(GError **error);
void causes_free(struct causes *causes);
DEFINE_AUTO(causes, causes_free)

struct classification causes_classify(struct causes *causes, const struct stack_facts *stack);
/* "lseek()", with @before in front. Interned. */
const char *cause_of_call(const char *before, const char *call);
