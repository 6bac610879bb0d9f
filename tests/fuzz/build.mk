# `make fuzz` runs each tests/fuzz/NAME.c under libFuzzer, starting from tests/fuzz/seeds/NAME.
.PHONY: fuzz
FUZZ_SECONDS ?= 30
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FUZZERS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/fuzz/*.c))

$(OBJ)/fuzzed/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CLANG) $(USER_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MD -MP -c $< -o $@

$(OBJ)/fuzzed/libovtrace.a: $(LIBRARY_SOURCES:%.c=$(OBJ)/fuzzed/%.o)
	@rm -f $@
	$(AR) qcs $@ $^

$(FUZZERS): $(OUT)/%: $(OBJ)/fuzzed/%.o $(OBJ)/fuzzed/tests/fuzz/support/intern.o \
		$(OBJ)/fuzzed/libovtrace.a
	@mkdir -p $@.corpus
	$(CLANG) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(USER_LIBS) -o $@

$(OUT)/tests/fuzz/symbols.corpus/library: tests/fuzz/symbols_seed.s
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -Wl,--build-id,-z,noseparate-code,-z,norelro,-z,noexecstack $< -o $@

# Before 2.76, GLib's own allocator hides leaks.
fuzz: export G_SLICE := always-malloc
fuzz: $(FUZZERS) $(OUT)/tests/fuzz/symbols.corpus/library
	@for fuzzer in $(FUZZERS); do \
		$$fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$$fuzzer- \
			$$fuzzer.corpus $$(ls -d tests/fuzz/seeds/$${fuzzer##*/} 2>/dev/null) || exit; \
	done
