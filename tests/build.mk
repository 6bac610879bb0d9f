# Tests, benchmarks and linters. Folders below may add to TEST_PRODUCTS in a build.mk.
.PHONY: unit test-products bench lint format

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_TESTS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
# Programs with known behaviour, static so that they also run in a bare sandbox.
TEST_PROGRAMS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/programs/*.c))

include $(sort $(shell find tests -mindepth 2 -name build.mk))

$(OBJ)/sanitized/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(WARNINGS) $(SANITIZE) -MD -MP -c $< -o $@

$(OBJ)/sanitized/libovtrace.a: $(patsubst %.c,$(OBJ)/sanitized/%.o,$(LIBRARY_SOURCES) $(UNIT_SUPPORT))
	@rm -f $@
	$(AR) qcs $@ $^

$(UNIT_TESTS): $(OUT)/%: $(OBJ)/sanitized/%.o $(OBJ)/sanitized/libovtrace.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(USER_LIBS) -lcmocka -o $@

# A unit test looks for ovtrace's own files under out/tests.
NATIVE_FILES := $(addprefix $(OUT)/tests/,lib/ovtrace/ovtrace-hold share/ovtrace/runtimes/container.json)
$(OUT)/tests/unit/test_native: | $(NATIVE_FILES)
$(NATIVE_FILES): $(OUT)/tests/%: $(OUT)/%
	@install -D $< $@

$(TEST_PROGRAMS): $(OUT)/%: %.c $(wildcard tests/programs/*.h)
	@mkdir -p $(@D)
	$(CC) $(DIALECT) $(WARNINGS) -O2 -static -pthread $< -lm -o $@

unit: $(UNIT_TESTS)
test-products: all $(UNIT_TESTS) $(TEST_PROGRAMS) $(TEST_PRODUCTS)

# BENCH names the scripts of tests/bench to run, without their ending.
BENCH ?= $(basename $(notdir $(wildcard tests/bench/*.bench)))
bench: all $(TEST_PROGRAMS) $(TEST_PRODUCTS)
	@status=0; for name in $(BENCH); do tests/bench/$$name.bench || status=1; done; exit $$status

C_FILES := $(shell find bpf user workloads tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^\#!.*(bash|bats|/sh)$$|^\# shellcheck shell=' .ci scripts tests workloads 2>/dev/null)
TIDY_STAMPS := $(patsubst %,$(OBJ)/lint/%.ok,$(filter %.c,$(C_FILES)))

TIDY_FLAGS = $(if $(filter %.bpf.c,$<),$(BPF_FLAGS),$(USER_FLAGS) -Iworkloads)

# clang-tidy writes no list of headers, and a changed header can break a file that passed.
$(OBJ)/lint/%.c.ok: %.c .clang-tidy | $(GENERATED)
	@mkdir -p $(@D)
	@$(CLANG) $(TIDY_FLAGS) -w -M -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

lint: $(TIDY_STAMPS)
	@scripts/check-includes
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck -x $(SHELL_FILES)

format:
	clang-format -i $(C_FILES)
