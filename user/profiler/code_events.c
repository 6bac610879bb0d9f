#include "profiler/code_events.h"

#include "base/clock.h"
#include "base/fd.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <glib-unix.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#define BUFFER_PAGES 32
/* Waking the reader for each would slow a shell script by a fifth. */
#define MOST_FAMILIAR_RECORDS 64
#define POLL_MS 5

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

/* One buffer for each CPU. */
struct buffers {
	int map;
	struct perf_buffer *all;
	guint source;
};

struct code_events {
	struct buffers records;
	/* A buffer's threshold for waking is fixed, so these only wake, and can be paused. */
	struct buffers bells;
	code_event_reader reader;
	GSourceFunc drain;
	void *context;
	uint64_t familiar; /* records since the last new file */
	guint timer;	   /* while the bells are paused */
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
	struct code_events *events = context;
	struct code_event event = { 0 };

	events->familiar++;
	if (translate(header, &event))
		events->reader(&event, events->context);
	return LIBBPF_PERF_EVENT_CONT;
}

static enum bpf_perf_event_ret on_bell(G_GNUC_UNUSED void *context, G_GNUC_UNUSED int cpu,
				       G_GNUC_UNUSED struct perf_event_header *header)
{
	return LIBBPF_PERF_EVENT_CONT;
}

static void pause_bells(struct code_events *events, bool paused)
{
	for (size_t i = 0; i < perf_buffer__buffer_cnt(events->bells.all); i++)
		ioctl(perf_buffer__buffer_fd(events->bells.all, i), PERF_EVENT_IOC_PAUSE_OUTPUT,
		      paused);
}

static gboolean poll_records(gpointer context)
{
	struct code_events *events = context;
	uint64_t before = events->familiar;

	events->drain(events->context);
	if (events->familiar > MAX(before, MOST_FAMILIAR_RECORDS))
		return G_SOURCE_CONTINUE;
	events->timer = 0;
	events->familiar = 0;
	pause_bells(events, false);
	events->drain(events->context);
	return G_SOURCE_REMOVE;
}

static gboolean on_readable(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition,
			    gpointer context)
{
	struct code_events *events = context;

	events->drain(events->context);
	if (!events->timer && events->familiar > MOST_FAMILIAR_RECORDS) {
		pause_bells(events, true);
		events->timer = g_timeout_add(POLL_MS, poll_records, events);
	}
	return G_SOURCE_CONTINUE;
}

static bool open_buffers(struct code_events *events, struct buffers *buffers,
			 struct perf_event_attr wanted, size_t pages, perf_buffer_event_fn reader)
{
	wanted.size = sizeof(wanted);
	wanted.type = PERF_TYPE_SOFTWARE;
	wanted.config = PERF_COUNT_SW_DUMMY;
	wanted.watermark = wanted.mmap = true;
	/* No program uses it, but libbpf reads such buffers only for a map. */
	buffers->map = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "code_events", sizeof(int),
				      sizeof(int), libbpf_num_possible_cpus(), NULL);
	if (buffers->map >= 0)
		buffers->all =
			perf_buffer__new_raw(buffers->map, pages, &wanted, reader, events, NULL);
	if (buffers->all)
		buffers->source = g_unix_fd_add(perf_buffer__epoll_fd(buffers->all), G_IO_IN,
						on_readable, events);
	return buffers->all;
}

static void close_buffers(struct buffers *buffers)
{
	g_clear_handle_id(&buffers->source, g_source_remove);
	perf_buffer__free(buffers->all);
	fd_close(&buffers->map);
}

struct code_events *code_events_open(code_event_reader reader, GSourceFunc drain, void *context,
				     GError **error)
{
	struct perf_event_attr records = { .sample_type = PERF_SAMPLE_TIME,
					   .sample_id_all = true,
					   .use_clockid = true,
					   .clockid = CLOCK_MONOTONIC,
					   .task = true,
					   .comm = true,
					   .comm_exec = true,
					   .mmap2 = true,
					   .wakeup_watermark = BUFFER_PAGES * getpagesize() / 4 };
	struct perf_event_attr bells = { .wakeup_watermark = 1 };
	struct code_events *events = g_new(struct code_events, 1);

	*events = (struct code_events){
		.records.map = -1, .reader = reader, .drain = drain, .context = context
	};
	/* The kernel writes to the newer one first, so a record is there when its bell rings. */
	if (!open_buffers(events, &events->bells, bells, 1, on_bell) ||
	    !open_buffers(events, &events->records, records, BUFFER_PAGES, on_record)) {
		fail_errno(error, "asking perf_event_open() for the processes' mappings");
		g_clear_pointer(&events, code_events_close);
	}
	return events;
}

void code_events_close(struct code_events *events)
{
	if (!events)
		return;
	g_clear_handle_id(&events->timer, g_source_remove);
	close_buffers(&events->records);
	close_buffers(&events->bells);
	g_free(events);
}

void code_events_note_new_file(struct code_events *events)
{
	events->familiar = 0;
}

void code_events_drain(struct code_events *events)
{
	perf_buffer__consume(events->bells.all);
	perf_buffer__consume(events->records.all);
}

void code_events_of_process(pid_t pid, code_event_reader reader, void *context)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *text = NULL;
	char *rest;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		struct code_event event = { .type = CODE_MAP,
					    .time_ns = clock_now_ns(),
					    .pid = pid };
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
