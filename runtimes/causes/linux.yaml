# The host's kernel. docs/explain.md explains the keys. A system call needs no pattern: these are
# for work that cuts across calls, or that happens outside them.

# What only a profiled trial runs.
- ignore: true
  frames: [__bpf_trace_sys_enter, __traceiter_sys_enter, trace_syscall_enter, trace_syscall_exit, bpf_prog_*_count_call,
           __bpf_trace_sys_exit, __traceiter_sys_exit, bpf_prog_*_count_refusal,
           bpf_prog_*_sample_wait, __bpf_trace_sched_switch, __bpf_trace_sched_wakeup_template,
           perf_event_mmap_output, perf_event_task_output, perf_event_comm_output]
- {cause: "ovtrace's hooks", frames: [bpf_trace_run*]}

- cause: page faults
  frames: [asm_exc_page_fault, exc_page_fault, do_user_addr_fault, do_mem_abort]
- {cause: memory reclaim, frames: [try_to_free_pages, try_to_free_mem_cgroup_pages, try_to_compact_pages]}
- {cause: seccomp, frames: [__secure_computing, __seccomp_filter, __seccomp_permit_syscall]}
- {cause: AppArmor, frames: [apparmor_*]}
- {cause: netfilter, frames: [nf_hook_slow*, nf_conntrack_*, ipt_do_table, nft_do_chain]}
- {cause: process exit, frames: [do_exit]}
- cause: timer interrupts
  frames: [asm_sysvec_apic_timer_interrupt, sysvec_apic_timer_interrupt, run_timer_softirq]
- cause: interrupts from other CPUs
  frames: [asm_sysvec_call_function*, asm_sysvec_reschedule_ipi, asm_sysvec_irq_work, ipi_handler]
- {cause: device interrupts, frames: [asm_common_interrupt, common_interrupt]}
- {cause: RCU callbacks, frames: [rcu_core, rcu_do_batch]}
- {cause: receiving packets, frames: [net_rx_action]}
- {cause: sending queued packets, frames: [net_tx_action]}
- {cause: bridge, frames: [br_handle_frame*, br_dev_xmit]}
- {cause: TCP input, frames: [tcp_v4_rcv, tcp_v6_rcv], roles: [kernel]}
- {cause: completing block I/O, frames: [blk_done_softirq, blk_complete_reqs, blk_mq_end_request*]}

- {cause: joining a cgroup, frames: [__cgroup_procs_write, __cgroup1_procs_write, cgroup_procs_write_start]}
- {cause: syncing a whole filesystem, frames: [sync_filesystem]}
- {cause: growing a file table, frames: [expand_files]}

# What a sleeper waits for.
- {wait: RCU grace period, frames: [synchronize_rcu*, __wait_rcu_gp, synchronize_srcu*, __synchronize_srcu, rcu_barrier]}
- {wait: the disk, frames: [io_schedule*, wb_wait_for_completion, jbd2_log_wait_commit, xlog_wait_on_iclog]}
- {wait: a kernel lock, frames: [__mutex_lock*, rwsem_down_*, percpu_rwsem_wait, rt_mutex_slowlock*]}
- {wait: a kernel worker, frames: [__flush_work, flush_work, __flush_workqueue, flush_workqueue]}
- {wait: moving to another CPU, frames: [affine_move_task, stop_one_cpu]}

- {cause: other work items, frames: [worker_thread], fallback: true}
- {cause: writeback, frames: [wb_workfn]}
- {cause: loop device, frames: [loop_process_work]}
- {cause: completing direct I/O, frames: [iomap_dio_complete_work, dio_aio_complete_work]}
- {cause: completing writes, frames: [ext4_end_io_rsv_work, xfs_end_io, btrfs_finish_ordered_io]}
- {cause: submitting block I/O, frames: [blk_mq_run_work_fn, blk_mq_requeue_work]}
- {cause: asynchronous fsync, frames: [aio_fsync_work]}
- {cause: io_uring workers, frames: [io_wq_worker, io_sq_thread]}
- {cause: removing network namespaces, frames: [cleanup_net]}
- {cause: removing cgroups, frames: [css_killed_work_fn, css_release_work_fn, css_free_rwork_fn]}
- {cause: BPF programs of cgroups and seccomp, frames: [bpf_prog_free_deferred, cgroup_bpf_release]}

- cause: starting threads
  frames: [ret_from_fork*, schedule_tail]
  roles: &user [payload, vmm, sentry, gofer, shim, runtime, containerd]
  fallback: true
- {cause: signals, frames: [arch_do_signal_or_restart, do_signal, __x64_sys_rt_sigreturn], fallback: true}
- {cause: preemption, frames: [schedule], roles: *user, fallback: true}
- cause: entering and leaving system calls
  frames: [entry_SYSCALL_64*, entry_SYSRETQ*, el0t_64_sync*]
  fallback: true
