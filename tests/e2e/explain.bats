#!/usr/bin/env bats
# `explain` and `stat --explain`, on programs whose profile is known.

load common
load runs

setup() {
	prepare_runs
	KNOWN=$PROGRAMS/known_profile
	mkdir "$WORK/images"
	echo "{command: [/known], files: [{path: /known, host: $KNOWN}]}" >"$WORK/images/known.yaml"
	cd "$WORK" || return
}

teardown() {
	clean_up_runs
}

# share_of PATTERN AMONG < FOLDED: in percent of the time in the stacks that match AMONG.
share_of() {
	awk -v part="$1" -v among="$2" '$0 ~ among { all += $NF; if ($0 ~ part) some += $NF }
		END { print 100 * some / all }'
}

# is_true FILTER FILE
is_true() {
	jq -e "$1" "$2" >/dev/null || {
		echo "not true: $1"
		jq -c '.explanation // .results[] | del(.functions, .gap)' "$2"
		return 1
	}
}

@test "known shares, counts and waits under runc and gVisor, which add up to the ordinary trials" {
	need_program runc
	need_program runsc
	write_manifest <<<'- {name: known, image: known, command: [/known, split, 500, calls, 4000, draw, 32, rest, 100]}'
	"$OVTRACE" explain "${RUN_FLAGS[@]}" --manifest test.yaml --runtimes runc,gvisor --blocks 1 >table
	assert_nothing_left
	grep -q 'platform switch  *sentry' table

	# The profiled trials are in no report, and are read without root.
	[ "$("$OVTRACE" report "$RUN" --format csv | grep -c ',measured.cpu_ns,')" -eq 2 ]
	cp -r "$ROOT/out/bin" "$ROOT/out/share" .
	OVTRACE_PATH='' setpriv --reuid 65534 bin/ovtrace explain "$RUN" | diff - table

	"$OVTRACE" explain "$RUN" -f json >explained.json
	"$OVTRACE" explain "$RUN" --format folded >stacks
	for index in 0 1; do
		system=$(jq -r ".results[$index].runtime" explained.json)
		cost=$(results ".[] | select(.runtime == \"$system\") | .metrics[\"measured.cpu_ns\"]")
		within "$(jq "[.results[$index].causes[].cpu_ns] | add" explained.json)" "$cost" 0.01
		within "$(awk "/^$system;/ { sum += \$NF } END { print sum }" stacks)" "$cost" 0.01
		grep -q "^$system;payload;.*seventy [0-9]*$" stacks
	done
	within "$(share_of seventy '^runc;payload;.*(seventy|thirty)' <stacks)" 70 4.28
	is_true '.results[0].syscalls | map({(.name): .count}) | add | .getppid == 4000 and .getpgid == 1000' explained.json
	is_true '[.results[0].waits[] | select(.role == "payload" and .cause == "clock_nanosleep()").blocked_ns] |
		add | . > 99e6 and . < 200e6' explained.json
	# The host sees a guest's calls only on the ptrace platform. The Sentry's program is stripped.
	if runsc flags 2>&1 | grep -qF 'default "ptrace"'; then
		is_true '.results[1].syscalls | map({(.name): .count}) | add | .getppid == 4000 and .getpgid == 1000 and (has("munmap") | not)' explained.json
	else
		is_true '.results[1].syscalls | all(.count == null)' explained.json
	fi
	is_true '.results[1] | (.syscalls | any(.name == "getrandom" and .cpu_ns > 0)) and .gap.named_share > 0.85' explained.json
	holds "$(share_of 'kernel.[(].Task[)].run' ';sentry;' <stacks) > 30"

	truncate -s 100 "$RUN"/profiled/*-runc/stacks.jsonl
	run -0 "$OVTRACE" explain "$RUN"
	[[ $output == *"not sampled"*"runc: profiled trial "?" is damaged"* && $output != *"gap,"* ]]
}

@test "a sealed copy in memory and processes that live for a millisecond have names, and strangers no stacks" {
	cp "$KNOWN" stranger
	./stranger split 3000 3>&- &
	cat >copy.py <<-EOF
		import os
		copy = os.memfd_create("copy")
		os.write(copy, open("$KNOWN", "rb").read())
		os.execve(copy, ["copy", "split", "100"], {})
	EOF
	"$OVTRACE" stat --folded memory -- python3 copy.py
	"$OVTRACE" stat --folded brief -- sh -c "for i in \$(seq 100); do $KNOWN calls 4000; done"
	kill $!
	grep -q ';seventy [0-9]*$' memory
	holds "$(share_of ';syscall;' 'getppid' <brief) == 100"
	run -1 grep seventy brief
}

@test "libraries that take turns at one address keep their names, also after the first thread has ended" {
	for name in first other; do
		cc -shared -fPIC -x c -o $name.so - <<-EOF
			#include <time.h>
			static void $name(void) { for (volatile int i = 0; i < 100000; i++); }
			void burn(int ms) { for (clock_t end = clock() + ms * 1000; clock() < end;) $name(); }
		EOF
	done
	touch -r first.so other.so
	cat >turns.py <<-EOF
		import _ctypes, ctypes, os, threading, time
		def take_turns():
		    time.sleep(2.1)
		    for name, ms in [("first", 70), ("other", 30)] * 2:
		        library = ctypes.CDLL(f"./{name}.so")
		        library.burn(ms)
		        _ctypes.dlclose(library._handle)
		    os._exit(0)
		threading.Thread(target=take_turns).start()
		ctypes.CDLL(None).pthread_exit(None)
	EOF
	"$OVTRACE" stat --folded stacks -- python3 turns.py
	within "$(share_of ';first ' ';(first|other) ' <stacks)" 70 10
}

# tiny_program NAME MS: a program with less than a page of code, which burns that long in NAME().
tiny_program() {
	cc -x c -o "$1" - <<-EOF
		#include <time.h>
		static void $1(void) { for (volatile int i = 0; i < 100000 + $2; i++); }
		int main(void) { for (clock_t end = clock() + $2 * 1000; clock() < end;) $1(); }
	EOF
}

@test "a file that is written anew has its new names, and a tiny program has names under gVisor" {
	need_program runc
	need_program runsc
	tiny_program first 140
	tiny_program other 60
	local script="cp $WORK/first p; ./p; cp $WORK/other p; ./p; rm p; cp $WORK/first p; ./p; rm p; cp $WORK/other p; ./p"
	"$OVTRACE" stat --folded stacks -- sh -c "$script"
	within "$(share_of ';first ' ';(first|other) ' <stacks)" 70 10
	"$OVTRACE" explain "${RUN_FLAGS[@]}" --runtimes runc,gvisor --blocks 1 --format folded -- sh -c "$script" >stacks
	within "$(share_of ';first ' '^runc;.*;(first|other) ' <stacks)" 70 10
	# There the program's clock goes by ticks.
	holds "$(share_of ';first ' '^gvisor.*;(first|other) ' <stacks) > 40"
	grep -q '^gvisor.*;other ' stacks
}

@test "a flood of calls is counted, refused ones too, and then sampled without the hooks" {
	need_program runc
	cc -x c -o flood - <<-EOF
		#include <sys/syscall.h>
		#include <unistd.h>
		int main(void) {
			for (int i = 0; i < 1000000; i++)
				syscall(i % 1000 ? SYS_getppid : i % 4000 ? SYS_keyctl : SYS_fchdir, -1);
		}
	EOF
	"$OVTRACE" explain "${RUN_FLAGS[@]}" --runtimes runc --blocks 1 -- "$WORK/flood"
	"$OVTRACE" explain "$RUN" --format=json >json
	is_true '.results[0].syscalls | map({(.name): .count}) | add | [.getppid, .keyctl, .fchdir] == [999000, 750, 250]' json
	is_true '.results[0] | .profiled_trials == 1 and .unhooked_trials == 1 and all(.functions[]; .name | test("ia32") | not)' json
	run -1 grep -E 'count_call|"calls"' "$RUN"/unhooked/*/stacks.jsonl
	rm -r "$RUN"/trials/* "$RUN"/unhooked/*
	"$OVTRACE" explain --resume "$RUN" --format=json >json
	is_true '.results[0] | .profiled_trials == 1 and .unhooked_trials == 1' json
	# A single run's total includes the hooks, so they are a cause.
	"$OVTRACE" stat --explain --json json -- ./flood
	is_true '.explanation | (.causes[] | select(.cause | endswith("hooks")).cpu_ns) > 0.02 * .cpu_ns' json
}

@test "a profiled trial that fails is followed by another in the next block" {
	"$OVTRACE" explain "${RUN_FLAGS[@]}" --runtimes native --blocks 2 -- sh -c 'sleep 1; false' || true
	[ "$(find "$RUN/profiled" -name result.json | wc -l)" -eq 2 ]
}

@test "a call that a debugger traces counts once" {
	need_program strace
	"$OVTRACE" stat --explain --json json -- strace -o /dev/null "$KNOWN" calls 400
	is_true '.explanation.syscalls | map({(.name): .count}) | add | .getpgid == 100' json
}

@test "stat --explain counts calls over many processes, and takes the user's patterns" {
	mkdir runtimes/causes
	echo '- {cause: the larger part, frames: [seven*]}' >runtimes/causes/mine.yaml
	run -3 "$OVTRACE" stat --explain --json json -- \
		sh -c "for i in \$(seq 200); do $KNOWN calls 100 & done; wait; $KNOWN split 100; exit 3"
	[[ $output == *"The command costs"*"the larger part"*seventy* ]]
	is_true '.explanation.syscalls | map({(.name): .count}) | add | .getpgid == 5000 and .exit_group == 203' json
	is_true '(.explanation.causes | map(.cpu_ns) | add) / .total.cpu_ns - 1 | fabs < 1e-4' json
	echo '- {cause: both, call: read, frames: [main]}' >runtimes/causes/mine.yaml
	run -2 "$OVTRACE" stat --explain -- true
	[[ $output == *"mine.yaml:1: give exactly one of"* ]]
}

@test "explain refuses what it cannot explain" {
	run -2 "$OVTRACE" explain
	run -2 "$OVTRACE" explain no/such/run
	run -2 "$OVTRACE" stat --explain -- no-such-command
	[[ $output == *"cannot run no-such-command"* ]]
	run -2 "$OVTRACE" explain . --blocks 3
	run -2 "$OVTRACE" explain --exp cpu --format fold
	[[ $output == *'did you mean "folded"'* ]]
	tar -xf "$ROOT/tests/releases/0.1.0.tar.xz" -C data
	run -2 "$OVTRACE" explain "$(dirname "$(find data -name run.json)")"
	[[ $output == *"has no profiled trials"* ]]
}
