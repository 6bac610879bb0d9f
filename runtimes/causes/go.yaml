# Go's runtime, in runsc, runc, the shims and containerd. See docs/explain.md.

- cause: Go's garbage collection
  frames: [runtime.gcBgMarkWorker*, runtime.gcDrain*, runtime.gcAssistAlloc*, runtime.gcStart*, runtime.gcMark*,
           runtime.gcenable.func*, runtime.bgsweep, runtime.bgscavenge, runtime.sweepone, runtime.wbBufFlush*, runtime.scanobject]
- {cause: Go's allocator, frames: [runtime.mallocgc*, "runtime.(\\*mheap).alloc*"]}
- cause: Go's scheduler
  frames: [runtime.schedule, "runtime.find[rR]unnable", runtime.park_m, runtime.goexit0, runtime.goschedImpl,
           runtime.exitsyscall0, runtime.wakep, runtime.ready, runtime.sysmon, runtime.newm*, runtime.newproc*,
           runtime.startm, runtime.stopm, runtime.stoplockedm, runtime.handoffp, runtime.mcall, runtime.usleep]
- {cause: Go's growing of stacks, frames: [runtime.newstack, runtime.morestack, runtime.copystack]}
- {cause: Go's signal handler, frames: [runtime.sigtramp*, runtime.cgoSigtramp]}
- {cause: starting Go programs, frames: [runtime.rt0_go, runtime.schedinit, runtime.doInit*], fallback: true}
# The monitor thread's stacks may lack its own frame.
- {cause: Go's scheduler, frames: [runtime.mstart1], fallback: true}
- {cause: logging, frames: [gvisor.dev/gvisor/pkg/log.*, github.com/sirupsen/logrus.*], fallback: true}
- {cause: JSON, frames: [encoding/json.*], fallback: true}
- cause: gRPC and ttrpc
  frames: [google.golang.org/grpc*, github.com/containerd/ttrpc*, golang.org/x/net/http2*]
  fallback: true
- {cause: reading flags, frames: [flag.*, github.com/urfave/cli.*Flag*, gvisor.dev/gvisor/runsc/config.*], fallback: true}
- {cause: "containerd's clean-up of unused data", frames: [github.com/containerd/*/gc/scheduler.*], fallback: true}
- {cause: "containerd's database", frames: [go.etcd.io/bbolt*], fallback: true}
