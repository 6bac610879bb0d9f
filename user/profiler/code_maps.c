#include "profiler/code_maps.h"

#include "base/clock.h"

#include <linux/kcmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A process is sampled for as long as it takes to free its memory. */
#define EXITED_KEPT_NS (2 * NS_PER_S)
/* From a container's init, through the stages of its runtime, to the shim. */
#define MOST_RELATIVES 8

struct region {
	uint64_t start, end, offset;
	const struct binary *binary;
};

struct code_map {
	GArray *regions; /* sorted, and none overlaps another */
	pid_t parent;
	int64_t exited_ns;
};

struct code_maps {
	struct binaries *binaries;
	GHashTable *by_pid;
	int64_t swept_ns;
};

static void code_map_free(void *pointer)
{
	struct code_map *map = pointer;

	g_array_unref(map->regions);
	g_free(map);
}

struct code_maps *code_maps_new(struct binaries *binaries)
{
	struct code_maps *maps = g_new0(struct code_maps, 1);

	maps->binaries = binaries;
	maps->by_pid = g_hash_table_new_full(NULL, NULL, NULL, code_map_free);
	return maps;
}

void code_maps_free(struct code_maps *maps)
{
	if (!maps)
		return;
	g_hash_table_unref(maps->by_pid);
	g_free(maps);
}

static struct code_map *find(const struct code_maps *maps, pid_t pid)
{
	return g_hash_table_lookup(maps->by_pid, GINT_TO_POINTER(pid));
}

/* Takes @regions over, or starts without any. */
static struct code_map *begin(struct code_maps *maps, pid_t pid, pid_t parent, GArray *regions)
{
	struct code_map *map = g_new0(struct code_map, 1);

	map->regions = regions ?: g_array_new(false, false, sizeof(struct region));
	map->parent = parent;
	g_hash_table_insert(maps->by_pid, GINT_TO_POINTER(pid), map);
	return map;
}

static struct region *region_at(const GArray *regions, guint index)
{
	return &g_array_index(regions, struct region, index);
}

static guint first_ending_after(const GArray *regions, uint64_t address)
{
	guint low = 0, high = regions->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (region_at(regions, middle)->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Makes @address the edge of a region. Returns the index of the first one from there on. */
static guint split_at(GArray *regions, uint64_t address)
{
	guint index = first_ending_after(regions, address);
	struct region rest;

	if (index == regions->len || region_at(regions, index)->start >= address)
		return index;
	rest = *region_at(regions, index);
	region_at(regions, index)->end = address;
	rest.offset += address - rest.start;
	rest.start = address;
	g_array_insert_val(regions, index + 1, rest);
	return index + 1;
}

/* The kernel reports no unmapping, so a new region replaces whatever was there. */
static void add_region(const struct code_event *event, void *context)
{
	struct code_maps *maps = context;
	const struct mapped_code *code = &event->code;
	const struct code_map *map = find(maps, event->pid);
	struct region region = { code->start, code->end, code->offset, NULL };
	guint first = split_at(map->regions, code->start), count = 0;
	pid_t relatives[MOST_RELATIVES + 2] = { 0 };

	for (const struct code_map *kin = map; kin && kin->parent && count < MOST_RELATIVES;
	     kin = find(maps, kin->parent))
		relatives[count++] = kin->parent;
	relatives[count] = getpid();
	region.binary = binaries_find(maps->binaries, event, relatives);
	g_array_remove_range(map->regions, first, split_at(map->regions, code->end) - first);
	g_array_insert_val(map->regions, first, region);
}

static struct code_map *find_or_read(struct code_maps *maps, pid_t pid)
{
	struct code_map *map = find(maps, pid);

	if (!map) {
		map = begin(maps, pid, 0, NULL);
		code_events_of_process(pid, add_region, maps);
	}
	return map;
}

/* gVisor's systrap runs a payload in processes that share their memory with the one that maps. */
static GArray *inherit(struct code_maps *maps, const struct code_event *fork)
{
	GArray *regions = find_or_read(maps, fork->parent)->regions;

	return syscall(SYS_kcmp, fork->pid, fork->parent, KCMP_VM, 0, 0) ? g_array_copy(regions)
									 : g_array_ref(regions);
}

/* The exit was that of the first thread, and others may run on. */
static gboolean is_long_gone(void *pid, void *value, void *maps)
{
	const struct code_map *map = value;

	return map->exited_ns &&
	       ((struct code_maps *)maps)->swept_ns - map->exited_ns > EXITED_KEPT_NS &&
	       kill(GPOINTER_TO_INT(pid), 0);
}

void code_maps_follow(struct code_maps *maps, const struct code_event *event)
{
	struct code_map *map = find(maps, event->pid);

	switch (event->type) {
	case CODE_FORK:
		begin(maps, event->pid, event->parent, inherit(maps, event));
		break;
	case CODE_EXEC:
		begin(maps, event->pid, map ? map->parent : 0, NULL);
		break;
	case CODE_MAP:
		find_or_read(maps, event->pid);
		add_region(event, maps);
		break;
	case CODE_EXIT:
		if (map)
			map->exited_ns = event->time_ns;
		break;
	case CODE_LOST:
		g_hash_table_remove_all(maps->by_pid);
	}
	if (event->time_ns - maps->swept_ns > EXITED_KEPT_NS) {
		maps->swept_ns = event->time_ns;
		g_hash_table_foreach_remove(maps->by_pid, is_long_gone, maps);
	}
}

void code_maps_locate(struct code_maps *maps, pid_t pid, const __u64 *addresses, unsigned int count,
		      struct place *places)
{
	const GArray *regions = find_or_read(maps, pid)->regions;

	for (unsigned int i = 0; i < count; i++) {
		guint index = first_ending_after(regions, addresses[i]);
		const struct region *region =
			index < regions->len ? region_at(regions, index) : NULL;

		places[i] = region && region->start <= addresses[i]
				    ? (struct place){ region->binary, addresses[i] - region->start +
									      region->offset }
				    : (struct place){ 0 };
	}
}
