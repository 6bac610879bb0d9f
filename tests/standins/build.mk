# One program plays every part, chosen by the name of its file. See docs/vm-lab.md.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
TEST_PRODUCTS += $(OUT)/tests/standin
endif
STANDIN_OBJECTS := $(patsubst %.c,$(OBJ)/%.o,$(wildcard tests/standins/*.c) $(GEN)/shim.pb-c.c \
	workloads/microvm/link.c)

$(GEN)/shim.pb-c.c $(GEN)/shim.pb-c.h &: tests/standins/shim.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(GEN) $<

$(STANDIN_OBJECTS) $(patsubst %,$(OBJ)/lint/%.ok,$(wildcard tests/standins/*.c)): | $(GEN)/shim.pb-c.h

$(OUT)/tests/standin: $(STANDIN_OBJECTS) $(OBJ)/libovtrace.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread $^ $(USER_LIBS) -o $@
