# Virtual machines. What KVM does on an exit is named by the exit's reason, without a pattern.
# See docs/explain.md.

- {cause: guest kernel, frames: ['\[guest kernel]']}
- {cause: guest payload, frames: ['\[guest payload]']}
- {cause: guest kernel and payload, frames: ['\[guest]']}
- {cause: emulated guest code, roles: [vmm], frames: [cpu_exec, tcg_*, tb_gen_code, 'helper_*', '\[anonymous code]']}

- {cause: the guest is idle, frames: [kvm_vcpu_halt, kvm_vcpu_block]}

# A device's own process. Distributions build these without frame pointers, so a stack seldom tells.
- {cause: virtio-fs, roles: [vmm], programs: [virtiofsd*]}
- {cause: "the VMM's helpers", roles: [vmm], programs: [microvm, kmod, ip, tc, jailer]}
- {cause: virtio-net, roles: [vmm], frames: [tun_chr_*_iter, tun_sendmsg, tun_recvmsg]}
- {cause: vhost's workers, roles: [vmm], frames: [vhost_task_fn, vhost_worker]}

# QEMU's names, then the modules of Firecracker and Cloud Hypervisor.
- {cause: virtio-blk, roles: [vmm], frames: [virtio_blk_*, blk_aio_*, "*virtio*block*"]}
- {cause: virtio-net, roles: [vmm], frames: [virtio_net_*, tap_*, qemu_send_packet*, "*virtio*::net::*", handle_tx, handle_rx]}
- {cause: virtio-fs, roles: [vmm], frames: [fuse_session_process*, fv_queue_*, "*virtiofsd*"]}
- {cause: virtio-9p, roles: [vmm], frames: [v9fs_*, pdu_*]}
- {cause: vsock, roles: [vmm], frames: ["*vsock*"]}
- {cause: serial console, roles: [vmm], frames: [serial_*, qemu_chr_*, virtio_serial_*]}
- {cause: device emulation, roles: [vmm], frames: [address_space_rw, memory_region_dispatch_*], fallback: true}
- cause: the VMM's own code
  roles: [vmm]
  programs: &vmms [qemu-system-*, firecracker*, cloud-hypervisor*, solo5-*]
  fallback: true
- {cause: "the VMM's event loop", roles: [vmm], programs: *vmms, frames: [do_sys_poll, do_epoll_wait]}
- {cause: "the VMM's event loop", roles: [vmm], frames: [main_loop_wait, aio_poll], fallback: true}
