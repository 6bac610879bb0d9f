/*
 * The kernel types that bpf/ uses, cut down by hand from the BTF of Linux 7.3 to the members it
 * reads. CO-RE finds each member by name when the programs load, so order and offsets here mean
 * nothing. Members that other kernels spell differently are in bpf/kernel.h.
 */
#pragma once

typedef unsigned char __u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef unsigned long long __u64;
typedef int __s32;
typedef long long __s64;
typedef __u16 __be16;
typedef __u32 __be32;
typedef __u32 __wsum;
typedef _Bool bool;
enum {
	false,
	true
};

enum bpf_map_type {
	BPF_MAP_TYPE_HASH = 1,
	BPF_MAP_TYPE_ARRAY = 2,
	BPF_MAP_TYPE_PERCPU_ARRAY = 6,
	BPF_MAP_TYPE_LRU_HASH = 9,
	BPF_MAP_TYPE_SK_STORAGE = 24,
	BPF_MAP_TYPE_RINGBUF = 27,
	BPF_MAP_TYPE_TASK_STORAGE = 29,
};
enum {
	BPF_ANY = 0,
	BPF_NOEXIST = 1
};
enum {
	BPF_F_NO_PREALLOC = 1,
	BPF_F_CLONE = 512,
	BPF_F_MMAPABLE = 1024
};
enum {
	BPF_LOCAL_STORAGE_GET_F_CREATE = 1
};
enum {
	BPF_RB_NO_WAKEUP = 1,
	BPF_RB_FORCE_WAKEUP = 2
};
enum {
	BPF_RB_AVAIL_DATA = 0,
	BPF_RB_RING_SIZE = 1
};
enum {
	BPF_F_USER_STACK = 256
};
enum {
	NET_TX_SOFTIRQ = 2,
	NET_RX_SOFTIRQ = 3,
	BLOCK_SOFTIRQ = 4
};
enum {
	TCP_SYN_SENT = 2,
	TCP_SYN_RECV = 3,
	TCP_CLOSE = 7,
	TCP_LISTEN = 10
};
enum {
	IPPROTO_TCP = 6
};
enum req_op {
	REQ_OP_READ = 0,
	REQ_OP_WRITE = 1,
	REQ_OP_FLUSH = 2,
	REQ_OP_DISCARD = 3,
	REQ_OP_WRITE_ZEROES = 9,
};

/* These values vary: read them with bpf_core_enum_value(). */
enum cgroup_subsys_id {
	cpuacct_cgrp_id = 2,
	io_cgrp_id = 3
};
enum pageflags {
	PG_head = 6
};
enum req_flag_bits {
	__REQ_SYNC = 11,
	__REQ_META = 12,
	__REQ_IDLE = 15,
	__REQ_FUA = 17,
	__REQ_PREFLUSH = 18,
	__REQ_RAHEAD = 19,
};

struct work_struct;

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct rq {
	__u64 clock;
	__u64 clock_task;
	__u64 prev_irq_time;
	__u64 prev_steal_time_rq;
	int cpu;
	unsigned int nr_running;
	__u64 nr_switches;
	__u64 idle_stamp;
};

struct cfs_rq {
	struct rq *rq;
};

struct sched_entity {
	__u64 exec_start;
	__u64 sum_exec_runtime;
	__u64 nr_migrations;
	struct cfs_rq *cfs_rq;
};

struct sched_info {
	unsigned long long run_delay;
	unsigned long long last_arrival;
	unsigned long long last_queued;
};

struct qstr {
	const unsigned char *name;
};

struct dentry {
	struct qstr d_name;
};

struct path {
	struct dentry *dentry;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
};

struct mm_struct {
	unsigned long arg_start;
	unsigned long arg_end;
	struct file *exe_file;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct ns_common {
	unsigned int inum;
};

struct net {
	struct ns_common ns;
};

struct nsproxy {
	struct mnt_namespace *mnt_ns;
	struct net *net_ns;
};

struct rb_root {
	struct rb_node *rb_node;
};

struct kernfs_elem_dir {
	struct rb_root children;
};

struct kernfs_node {
	__u64 id;
	struct kernfs_elem_dir dir;
};

struct kobject {
	struct kernfs_node *sd;
};

struct cgroup_root {
	int hierarchy_id;
};

struct cgroup {
	struct kernfs_node *kn;
	struct cgroup_root *root;
};

struct cgroup_subsys_state {
	struct cgroup_subsys_state *parent;
	struct cgroup *cgroup;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
};

struct hlist_head {
	struct hlist_node *first;
};

struct signal_struct {
	int group_exit_code;
	unsigned long long sum_sched_runtime;
};

struct kernel_siginfo {
	int si_code;
};

struct task_struct {
	unsigned int __state;
	void *stack;
	unsigned int flags;
	unsigned char on_cpu;
	struct sched_entity se;
	struct sched_info sched_info;
	struct hlist_head preempt_notifiers;
	struct mm_struct *mm;
	int pid;
	int tgid;
	struct task_struct *real_parent;
	struct signal_struct *signal;
	struct sighand_struct *sighand;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	__u64 gtime;
	__u64 utime;
	__u64 stime;
	unsigned long nvcsw;
	unsigned long nivcsw;
	__u64 start_time;
	unsigned long min_flt;
	unsigned long maj_flt;
	char comm[16];
	struct nsproxy *nsproxy;
	__u64 self_exec_id;
	struct bio_list *bio_list;
	struct css_set *cgroups;
	struct kernel_siginfo *last_siginfo;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

struct super_block {
	__u32 s_dev;
};

struct inode {
	unsigned short i_mode;
	struct super_block *i_sb;
	struct address_space *i_mapping;
	__u32 i_rdev;
	unsigned long dirtied_when;
};

struct address_space {
	struct inode *host;
	unsigned long nrpages;
};

struct queue_limits {
	unsigned int features;
};

struct request_queue {
	const struct blk_mq_ops *mq_ops;
	struct gendisk *disk;
	unsigned long queue_flags;
	struct queue_limits limits;
};

struct gendisk {
	int major;
	struct block_device *part0;
	struct request_queue *queue;
};

struct block_device {
	__u32 bd_dev;
	struct gendisk *bd_disk;
	void *bd_holder;
	struct kobject *bd_holder_dir;
};

struct folio {
	unsigned long _flags_1;
};

struct ext4_inode_info {
	struct inode vfs_inode;
	unsigned int i_reserved_data_blocks;
	__u32 i_sync_tid;
	__u32 i_datasync_tid;
};

struct journal_s {
	struct block_device *j_fs_dev;
};

struct xfs_mount {
	struct super_block *m_super;
};

struct xfs_trans {
	struct xfs_mount *t_mountp;
};

struct btrfs_device {
	struct block_device *bdev;
};

struct btrfs_fs_devices {
	struct btrfs_device *latest_dev;
};

struct btrfs_fs_info {
	struct btrfs_fs_devices *fs_devices;
};

struct btrfs_root {
	struct btrfs_fs_info *fs_info;
};

struct page {
	struct address_space *mapping;
};

struct bio_vec {
	struct page *bv_page;
};

struct bvec_iter {
	unsigned int bi_size;
};

struct blkcg_gq {
	struct blkcg *blkcg;
};

struct bio {
	struct block_device *bi_bdev;
	unsigned int bi_opf;
	unsigned short bi_flags;
	struct bvec_iter bi_iter;
	struct bio_vec *bi_io_vec;
	struct blkcg_gq *bi_blkg;
};

struct request {
	struct request_queue *q;
	unsigned int cmd_flags;
	struct bio *bio;
};

typedef struct {
	struct net *net;
} possible_net_t;

struct net_device {
	possible_net_t nd_net;
};

struct sk_buff {
	struct net_device *dev;
	char cb[48];
};

struct tcp_skb_cb {
	__u16 tcp_gso_segs;
};

struct sock_common {
	possible_net_t skc_net;
};

struct sock {
	struct sock_common __sk_common;
	__u16 sk_protocol;
};

struct tcp_sock {
	__u32 total_retrans;
};

#pragma clang attribute pop
