#include "base/clock.h"
#include "plan/schedule.h"
#include "unit.h"

#define SYSTEM_COUNT 3

static struct system defined[SYSTEM_COUNT] = {
	{ .name = "native", .backend = "native" },
	{ .name = "runc", .backend = "containerd" },
	{ .name = "crun", .backend = "containerd" },
};

static GArray *schedule(struct bench_case *cases, size_t count, uint32_t seed, GError **error)
{
	g_autoptr(GPtrArray) systems = g_ptr_array_new();
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();

	for (size_t i = 0; i < SYSTEM_COUNT; i++)
		g_ptr_array_add(systems, &defined[i]);
	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(chosen, &cases[i]);
	return schedule_make(chosen, systems, seed, error);
}

static struct bench_case a_case(const char *name, unsigned int blocks)
{
	return (struct bench_case){
		.experiment = g_intern_string("e"), .name = name, .blocks = blocks, .native = true
	};
}

static const struct planned_trial *at(const GArray *trials, guint index)
{
	return &g_array_index(trials, struct planned_trial, index);
}

static char *order_of(const GArray *trials, const char *name)
{
	GString *order = g_string_new(NULL);

	for (guint i = 0; i < trials->len; i++)
		if (g_str_equal(at(trials, i)->bench_case->name, name))
			g_string_append_c(order, at(trials, i)->system->name[0]);
	return g_string_free(order, FALSE);
}

TEST(each_block_holds_every_system_once_and_all_orders_are_as_likely)
{
	struct bench_case only = a_case("a", 6000);
	g_autoptr(GArray) trials = schedule(&only, 1, 7, NULL);
	unsigned int orders[SYSTEM_COUNT][SYSTEM_COUNT] = { 0 };

	assert_int_equal(trials->len, 6000 * SYSTEM_COUNT);
	for (guint i = 0; i < trials->len; i += SYSTEM_COUNT) {
		unsigned int seen = 0;

		for (guint j = i; j < i + SYSTEM_COUNT; j++) {
			assert_int_equal(at(trials, j)->number, j + 1);
			assert_int_equal(at(trials, j)->block, i / SYSTEM_COUNT + 1);
			seen |= 1U << (at(trials, j)->system - defined);
		}
		assert_int_equal(seen, 7);
		orders[at(trials, i)->system - defined][at(trials, i + 1)->system - defined]++;
	}
	/* 1,000 each, with a standard deviation of 29. */
	for (int first = 0; first < SYSTEM_COUNT; first++)
		for (int second = 0; second < SYSTEM_COUNT; second++)
			if (first != second)
				assert_in_range(orders[first][second], 880, 1120);
}

TEST(the_order_depends_on_the_seed_and_not_on_other_cases)
{
	struct bench_case cases[] = { a_case("a", 20), a_case("b", 20) };
	g_autoptr(GArray) both = schedule(cases, 2, 1, NULL);
	g_autoptr(GArray) alone = schedule(&cases[1], 1, 1, NULL);
	g_autoptr(GArray) reseeded = schedule(&cases[1], 1, 2, NULL);
	g_autofree char *in_both = order_of(both, "b");
	g_autofree char *in_alone = order_of(alone, "b");
	g_autofree char *in_reseeded = order_of(reseeded, "b");

	assert_string_equal(in_both, in_alone);
	assert_string_not_equal(in_alone, in_reseeded);
	assert_ptr_equal(at(both, SYSTEM_COUNT)->bench_case, &cases[1]);
}

TEST(native_is_left_out_where_it_means_nothing)
{
	struct bench_case only = a_case("a", 5);
	g_autoptr(GArray) trials = NULL;
	g_autofree char *order = NULL;

	only.native = false;
	trials = schedule(&only, 1, 1, NULL);
	order = order_of(trials, "a");
	assert_int_equal(strlen(order), 10);
	assert_null(strchr(order, 'n'));
}

TEST(a_plan_past_the_limit_is_refused)
{
	struct bench_case only = a_case("a", G_MAXINT);
	g_autoptr(GError) error = NULL;

	assert_null(schedule(&only, 1, 1, &error));
	assert_contains(error->message, "the limit is 999999");
}

static double profiled_trials_in_twelve_blocks(int64_t duration_ns)
{
	struct bench_case only = a_case("a", 12);
	struct planned_trial trial = { .bench_case = &only };
	double count = 0;

	only.duration_ns = duration_ns;
	for (trial.block = 1; trial.block <= only.blocks; trial.block++)
		count += schedule_expected_s(&trial, &(struct run_settings){ .profiled = true }) /
				 schedule_expected_s(&trial, &(struct run_settings){ 0 }) -
			 1;
	return count;
}

TEST(short_trials_are_profiled_in_every_block_and_long_ones_in_every_sixth)
{
	assert_float_equal(profiled_trials_in_twelve_blocks(100 * NS_PER_MS), 12, 1e-6);
	assert_float_equal(profiled_trials_in_twelve_blocks(NS_PER_S), 4, 1e-6);
	assert_float_equal(profiled_trials_in_twelve_blocks(60 * NS_PER_S), 2, 1e-6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_block_holds_every_system_once_and_all_orders_are_as_likely),
		cmocka_unit_test(the_order_depends_on_the_seed_and_not_on_other_cases),
		cmocka_unit_test(native_is_left_out_where_it_means_nothing),
		cmocka_unit_test(a_plan_past_the_limit_is_refused),
		cmocka_unit_test(
			short_trials_are_profiled_in_every_block_and_long_ones_in_every_sixth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
