#include "ledger/duty.h"

#include "base/clock.h"

#include <bpf/libbpf.h>
#include <math.h>

#define SLICE_MS 20
/* Two slices begin a series, so that even a short span's estimate has an error. */
#define FIRST_SLICES 2
/* Detaching and attaching cost a load about 3 ms on every CPU, so they must be rare too. */
#define FIRST_GAP_MS 1000
#define LONGEST_GAP_MS 3000
/* After a slice that can stand for nothing. */
#define FIRST_PAUSE_MS 40
#define LONGEST_PAUSE_MS 2000
/* Of all but the busiest owner: a share of all requests, and a few more. */
#define MOST_OTHER_SHARE 0.02
#define MOST_STRAY_REQUESTS 2

struct duty {
	struct programs *programs;
	const struct lineage *lineage;
	const struct netns_owners *netns_owners;
	GHashTable *workers; /* the pids of those that this span's slices met */
	struct estimate *estimate;
	guint timer;
	GError *error;

	bool with_gaps; /* they are allowed in this span */
	bool had_gap;
	bool ended_in_gap;
	enum stretch stretch;  /* STRETCH_PLAIN in a gap too */
	unsigned int pause_ms; /* the next one's */
	unsigned int gap_ms;   /* the next one's */
	unsigned int slices;   /* in this series */

	/* The present stretch, with the readings at its start. */
	struct activity activity;
	int64_t since_ns;
	uint32_t packets[CPU_SETSIZE];
	uint64_t idle_ns[CPU_SETSIZE];
	GArray *loans;
};

struct duty *duty_new(struct programs *programs, const struct lineage *lineage,
		      const struct netns_owners *netns_owners)
{
	struct duty *duty = g_new0(struct duty, 1);

	duty->programs = programs;
	duty->lineage = lineage;
	duty->netns_owners = netns_owners;
	duty->workers = g_hash_table_new(NULL, NULL);
	duty->loans = g_array_new(false, false, sizeof(struct sampled_loan));
	return duty;
}

void duty_free(struct duty *duty)
{
	if (!duty)
		return;
	g_clear_handle_id(&duty->timer, g_source_remove);
	programs_set_stretch(duty->programs, STRETCH_PLAIN);
	estimate_free(duty->estimate);
	g_clear_error(&duty->error);
	g_array_unref(duty->loans);
	g_hash_table_unref(duty->workers);
	g_free(duty);
}

/* A worker's time in a gap goes to its last cause, which is right only with a single one. */
static bool has_one_owner(const struct activity *activity, double *requests)
{
	double most = 0;

	*requests = 0;
	for (int owner = 0; owner < OWNER_COUNT; owner++) {
		*requests += activity->requests[owner];
		most = fmax(most, activity->requests[owner]);
	}
	return *requests - most <= MOST_OTHER_SHARE * *requests + MOST_STRAY_REQUESTS;
}

void duty_add_charge(struct duty *duty, const struct charge_key *key, const struct charge *charge)
{
	enum owner owner;
	double requests;

	if (!duty->with_gaps || key->kind != CHARGE_IO)
		return;
	owner = lineage_find(duty->lineage, key->process)->owner;
	for (int slot = SLOT_DIRECT_READ; slot <= SLOT_DISCARD; slot++)
		duty->activity.requests[owner] += (double)(charge->value[slot] >> TRANSFER_BITS);
	if (programs_are_in_gap(duty->programs) && !has_one_owner(&duty->activity, &requests))
		duty_alarm(duty);
}

static void add_loan(const struct loan_key *key, const struct loan *loan, void *context)
{
	struct duty *duty = context;
	uint64_t payer = netns_owners_find(duty->netns_owners, key->netns) ?: key->payer;
	struct sampled_loan sampled = { *key, *loan, lineage_find(duty->lineage, payer)->owner };

	if (loan->cpu_ns)
		g_array_append_val(duty->loans, sampled);
	else if (key->tid)
		g_hash_table_add(duty->workers, GUINT_TO_POINTER(key->tid));
}

void duty_list_workers(const struct duty *duty, GArray *pids)
{
	GHashTableIter iterator;
	void *key;

	g_hash_table_iter_init(&iterator, duty->workers);
	while (g_hash_table_iter_next(&iterator, &key, NULL))
		g_array_append_vals(pids, &(pid_t){ GPOINTER_TO_INT(key) }, 1);
}

/* Completes the stretch's activity, but for the requests that are yet to be collected. */
static void end_stretch(struct duty *duty)
{
	uint32_t packets[CPU_SETSIZE];
	int64_t now_ns;

	memcpy(packets, duty->packets, sizeof(packets));
	machine_read_packets(packets);
	now_ns = clock_now_ns();
	duty->activity.wall_ns = now_ns - duty->since_ns;
	for (int cpu = 0; cpu < libbpf_num_possible_cpus() && cpu < CPU_SETSIZE; cpu++) {
		uint64_t idle_ns = programs_idle_ns(duty->programs, cpu);

		duty->activity.packets[cpu] = packets[cpu] - duty->packets[cpu];
		duty->activity.busy_ns[cpu] = fmax(
			duty->activity.wall_ns - (double)(int64_t)(idle_ns - duty->idle_ns[cpu]),
			0);
		duty->idle_ns[cpu] = idle_ns;
	}
	memcpy(duty->packets, packets, sizeof(packets));
	duty->since_ns = now_ns;
}

static void forget_stretch(struct duty *duty)
{
	duty->activity = (struct activity){ 0 };
	g_array_set_size(duty->loans, 0);
}

/* Returns the traffic that makes it a fast load. 0 if there is none, or it has several owners. */
static unsigned int fast_traffic_of(const struct activity *activity)
{
	double least = FAST_RATE * activity->wall_ns / NS_PER_S / 2;
	double requests, most_packets = 0;

	if (!has_one_owner(activity, &requests))
		return 0;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		most_packets = fmax(most_packets, activity->packets[cpu]);
	return (most_packets > least ? TRAFFIC_PACKETS : 0) |
	       (requests > least ? TRAFFIC_REQUESTS : 0);
}

static void set_stretch(struct duty *duty, enum stretch stretch)
{
	duty->stretch = stretch;
	programs_set_stretch(duty->programs, stretch);
}

static void set_timer(struct duty *duty, unsigned int length_ms, GSourceFunc function)
{
	g_clear_handle_id(&duty->timer, g_source_remove);
	duty->timer = g_timeout_add(length_ms, function, duty);
}

/* Ends the present stretch, and leaves its activity complete. */
static bool turn_to(struct duty *duty, enum stretch next)
{
	end_stretch(duty);
	programs_next_epoch(duty->programs);
	programs_end_gap(duty->programs);
	set_stretch(duty, next);
	programs_drain(duty->programs);
	return programs_collect(duty->programs, &duty->error);
}

static gboolean await_speed(gpointer context)
{
	struct duty *duty = context;

	duty->timer = 0;
	duty->slices = 0;
	duty->gap_ms = FIRST_GAP_MS;
	set_stretch(duty, STRETCH_WAIT);
	return G_SOURCE_REMOVE;
}

static gboolean end_slice(gpointer context);

static gboolean begin_slice(gpointer context)
{
	struct duty *duty = context;
	bool after_gap = programs_are_in_gap(duty->programs);

	duty->timer = 0;
	if (!programs_attach_interrupts(duty->programs, &duty->error))
		return G_SOURCE_REMOVE;
	if (!after_gap)
		programs_take_eventful(duty->programs);
	if (!turn_to(duty, STRETCH_SLICE))
		return G_SOURCE_REMOVE;
	if (after_gap)
		estimate_add_gap(duty->estimate, &duty->activity);
	forget_stretch(duty);
	set_timer(duty, SLICE_MS, end_slice);
	return G_SOURCE_REMOVE;
}

/* Its length is random, so that a load with a rhythm cannot keep step with it. */
static void begin_gap(struct duty *duty, unsigned int traffic)
{
	set_timer(duty, duty->gap_ms * g_random_double_range(0.75, 1.25), begin_slice);
	duty->had_gap = true;
	duty->gap_ms = MIN(2 * duty->gap_ms, LONGEST_GAP_MS);
	duty->pause_ms = FIRST_PAUSE_MS;
	programs_begin_gap(duty->programs);
	/* That raised no alarm if it came before the gap. */
	if (programs_were_eventful(duty->programs))
		duty_alarm(duty);
	else
		programs_detach_interrupts(duty->programs, traffic);
}

static gboolean end_slice(gpointer context)
{
	struct duty *duty = context;
	unsigned int traffic;

	duty->timer = 0;
	if (!turn_to(duty, STRETCH_PLAIN) ||
	    !programs_collect_loans(duty->programs, add_loan, duty, &duty->error))
		return G_SOURCE_REMOVE;
	traffic = programs_take_eventful(duty->programs) ? 0 : fast_traffic_of(&duty->activity);
	/* A series' first slices have a gap on one side only, and share it. */
	if (traffic)
		estimate_add_slice(duty->estimate, &duty->activity, duty->loans,
				   duty->slices < FIRST_SLICES ? duty->gap_ms / 2.0 / FIRST_SLICES
							       : duty->gap_ms);
	forget_stretch(duty);
	if (!traffic) {
		set_timer(duty, duty->pause_ms, await_speed);
		duty->pause_ms = MIN(2 * duty->pause_ms, LONGEST_PAUSE_MS);
	} else if (++duty->slices < FIRST_SLICES) {
		begin_slice(duty);
	} else {
		begin_gap(duty, traffic);
	}
	return G_SOURCE_REMOVE;
}

void duty_alarm(struct duty *duty)
{
	if (duty->stretch == STRETCH_WAIT ||
	    (duty->with_gaps && duty->timer && programs_are_in_gap(duty->programs)))
		set_timer(duty, 0, begin_slice);
}

static gboolean end_last_gap(gpointer context)
{
	struct duty *duty = context;

	duty->timer = 0;
	if (programs_attach_interrupts(duty->programs, &duty->error))
		programs_end_gap(duty->programs);
	return G_SOURCE_REMOVE;
}

void duty_begin(struct duty *duty, bool with_gaps)
{
	if (with_gaps && !duty->with_gaps)
		end_stretch(duty);
	forget_stretch(duty);
	duty->with_gaps = with_gaps;
	duty->had_gap = programs_are_in_gap(duty->programs);
	duty->estimate = estimate_new();
	g_hash_table_remove_all(duty->workers);
	duty->slices = 0;
	duty->gap_ms = FIRST_GAP_MS;
	duty->pause_ms = FIRST_PAUSE_MS;
	programs_take_eventful(duty->programs);
	if (duty->had_gap)
		set_timer(duty, 0, with_gaps ? begin_slice : end_last_gap);
	else if (with_gaps)
		await_speed(duty);
}

bool duty_stop(struct duty *duty)
{
	g_clear_handle_id(&duty->timer, g_source_remove);
	if (!duty->with_gaps)
		return false;
	end_stretch(duty);
	set_stretch(duty, STRETCH_PLAIN);
	duty->ended_in_gap = programs_are_in_gap(duty->programs);
	/* The sweep charges the workers that no slice has met since a gap, while the hooks keep
	 * off. */
	if (duty->had_gap && !duty->ended_in_gap)
		programs_begin_gap(duty->programs);
	return duty->had_gap;
}

GArray *duty_finish(struct duty *duty, struct gap_totals *totals, GError **error)
{
	GArray *loans;

	/* Those of a slice that was cut short would spoil the next. */
	if (duty->with_gaps && !duty->error)
		programs_collect_loans(duty->programs, add_loan, duty, &duty->error);
	if (duty->error) {
		g_propagate_error(error, g_steal_pointer(&duty->error));
		return NULL;
	}
	if (duty->with_gaps && duty->ended_in_gap)
		estimate_add_gap(duty->estimate, &duty->activity);
	loans = estimate_loans(duty->estimate, totals);
	g_clear_pointer(&duty->estimate, estimate_free);
	return loans;
}
