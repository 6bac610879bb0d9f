#include "profiler/code_events.h"

#include "base/clock.h"
#include "base/fd.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#define BUFFER_PAGES 32

/* The layouts that perf_event_open(2) gives. Each record ends with its time. */
struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent, tid;
};

struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct code_events {
	int map;
	struct perf_buffer *buffers;
	code_event_reader reader;
	void *context;
};

static bool translate(const struct perf_event_header *header, struct code_event *event)
{
	const struct task_record *task = (const void *)header;
	const struct mmap_record *map = (const void *)header;

	memcpy(&event->time_ns, (const char *)header + header->size - sizeof(event->time_ns),
	       sizeof(event->time_ns));
	event->pid = task->pid;
	switch (header->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		event->type = header->type == PERF_RECORD_FORK ? CODE_FORK : CODE_EXIT;
		event->parent = task->parent;
		return task->pid == task->tid;
	case PERF_RECORD_COMM:
		event->type = CODE_EXEC;
		return header->misc & PERF_RECORD_MISC_COMM_EXEC;
	case PERF_RECORD_MMAP2:
		event->type = CODE_MAP;
		event->code = (struct mapped_code){ map->start,	 map->start + map->length,
						    map->offset, makedev(map->major, map->minor),
						    map->inode,	 map->generation,
						    map->path };
		return true;
	default:
		event->type = CODE_LOST;
		return header->type == PERF_RECORD_LOST;
	}
}

static enum bpf_perf_event_ret on_record(void *context, G_GNUC_UNUSED int cpu,
					 struct perf_event_header *header)
{
	const struct code_events *events = context;
	struct code_event event = { 0 };

	if (translate(header, &event))
		events->reader(&event, events->context);
	return LIBBPF_PERF_EVENT_CONT;
}

struct code_events *code_events_open(code_event_reader reader, void *context, GError **error)
{
	struct perf_event_attr wanted = { .size = sizeof(wanted),
					  .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_DUMMY,
					  .sample_type = PERF_SAMPLE_TIME,
					  .sample_id_all = true,
					  .use_clockid = true,
					  .clockid = CLOCK_MONOTONIC,
					  .task = true,
					  .comm = true,
					  .comm_exec = true,
					  .mmap = true,
					  .mmap2 = true,
					  .watermark = true,
					  .wakeup_watermark = BUFFER_PAGES * getpagesize() / 4 };
	struct code_events *events = g_new0(struct code_events, 1);

	events->reader = reader;
	events->context = context;
	/* No program uses it, but libbpf reads such buffers only for a map. */
	events->map = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "code_events", sizeof(int),
				     sizeof(int), libbpf_num_possible_cpus(), NULL);
	if (events->map >= 0)
		events->buffers = perf_buffer__new_raw(events->map, BUFFER_PAGES, &wanted,
						       on_record, events, NULL);
	if (!events->buffers) {
		fail_errno(error, "asking perf_event_open() for the processes' mappings");
		g_clear_pointer(&events, code_events_close);
	}
	return events;
}

void code_events_close(struct code_events *events)
{
	if (!events)
		return;
	perf_buffer__free(events->buffers);
	fd_close(&events->map);
	g_free(events);
}

int code_events_fd(const struct code_events *events)
{
	return perf_buffer__epoll_fd(events->buffers);
}

void code_events_drain(struct code_events *events)
{
	perf_buffer__consume(events->buffers);
}

void code_events_of_process(pid_t pid, code_event_reader reader, void *context)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *text = NULL;
	char *rest;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		struct code_event event = { .type = CODE_MAP, .pid = pid };
		struct mapped_code *code = &event.code;
		unsigned int major, minor;
		int path_at = 0;

		/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers. */
		if (sscanf(line,
			   "%" SCNx64 "-%" SCNx64 " %*c%*cx%*c %" SCNx64 " %x:%x %" SCNu64 " %n",
			   &code->start, &code->end, &code->offset, &major, &minor, &code->inode,
			   &path_at) != 6)
			continue;
		code->device = makedev(major, minor);
		code->path = line + path_at;
		reader(&event, context);
	}
}
