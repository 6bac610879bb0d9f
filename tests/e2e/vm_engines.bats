#!/usr/bin/env bats
# ovtrace top beside a real kubelet, dockerd and Podman. test_engines replays them without a guest.

load common

AGENT='["agent-node", "runc", ["agent"]]'
OWN='["ovtrace-node", "runc", ["top"]]'
UNTRUSTED='["untrusted-node", "gvisor", ["app", "sidecar"]]'
WEB='["web-node", "runc", ["logger", "nginx"]]'

setup() {
	need_root
	[ "${OVTRACE_TEST_FULL-}" ] || skip "slow: run make test-vm-full"
	cd "$BATS_TEST_TMPDIR" || return
}

# expect_rows ENGINE ROWS: the [name, runtime, containers] of each, for the top from before and after.
expect_rows() {
	run "$ROOT/tests/engines/run" "$1" .
	[ "$status" -ne 77 ] || skip "${lines[-1]}"
	[ "$status" -eq 0 ]
	for file in before.json after.json; do
		jq -c '[.sandboxes[] | [.id, .name, .runtime, .containers, .roles.unknown.cpu_ns]] | sort' $file | uniq
		jq -se --argjson rows "$2" '(last.sandboxes | map([.name, .runtime, .containers]) | sort) == $rows and
			([.[].sandboxes[] | [.id, .name, .runtime]] | unique | length) == ($rows | length) and
			all(last.sandboxes[]; .roles.unknown.cpu_ns == 0)' $file
	done
	jq -e '.kernel as $kernel | all(.top[]; keys == ($kernel | keys) and
		all(to_entries[]; (.value / $kernel[.key] - 1 | fabs) <= 0.02))' counts.json
}

@test "Docker's containers have their names, and the kernel's CPU time" {
	expect_rows docker '[["agent", "runc", []], ["web", "runc", []]]'
	jq -se 'any(.[].daemons[]; .name == "dockerd" and .cpu_ns > 0)' before.json
}

@test "so have Podman's, and its pod" {
	expect_rows podman '[["agent", "crun", []], ["shop-infra", "crun", ["app", "cache"]], ["web", "runc", []]]'
}

@test "so have a kubelet's pods, and the DaemonSet's pod serves them to Prometheus" {
	GVISOR_SHIM='' expect_rows kubernetes "[$AGENT, $OWN, $WEB]"
	"$BATS_TEST_DIRNAME/promtool" check metrics <metrics.txt
	grep '^ovtrace_daemon_cpu_seconds_total{daemon="kubelet"}' metrics.txt
	grep '^ovtrace_sandbox_memory_bytes.*name="web-node"' metrics.txt
}

@test "so has a gVisor pod, with a shim for each container" {
	[ "${GVISOR_SHIM-}" ] || skip "Debian has no shim for gVisor: give its path in GVISOR_SHIM"
	expect_rows kubernetes "[$AGENT, $OWN, $UNTRUSTED, $WEB]"
	jq -se '[.[].sandboxes[] | select(.runtime == "gvisor").throttled_ns] | add > 0' after.json
	grep '^ovtrace_sandbox_cpu_seconds_total.*name="untrusted-node".*role="sentry"' metrics.txt
}
