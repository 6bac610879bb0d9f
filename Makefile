# out/ has the layout of an installed prefix, so ovtrace finds its files the same way in both.
OUT ?= out
OBJ := $(OUT)/obj
GEN := $(OUT)/gen
LIBEXEC := $(OUT)/lib/ovtrace
SHARE := $(OUT)/share/ovtrace
VERSION := 0.1.0

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

# Results under out/runs are the user's, so they stay.
clean:
	rm -rf $(addprefix $(OUT)/,bin deb gen lib lint obj ovtrace-image.tar share tests)

# All the rest needs the dependencies.
ifneq ($(MAKECMDGOALS),clean)
include scripts/dependencies/build.mk

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes
DIALECT := -std=gnu11 -D_GNU_SOURCE

PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PACKAGES)))
USER_FLAGS := $(DIALECT) -Iuser -iquote . -isystem $(GEN) $(PACKAGE_CFLAGS) \
	-DOVTRACE_VERSION='"$(VERSION)"'
USER_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -liberty -lm

# A folder with rules of its own keeps them in a build.mk. It may add to:
#   GENERATED          headers that must exist before user/ compiles
#   GENERATED_SOURCES  C files that are linked into ovtrace
#   PRODUCTS           what `make` builds besides ovtrace
#   TEST_PRODUCTS      what only the tests need
include $(sort $(shell find bpf user workloads -name build.mk))

LIBRARY_SOURCES := $(filter-out user/cli/%,$(sort $(shell find user -name '*.c'))) $(GENERATED_SOURCES)
CLI_SOURCES := $(wildcard user/cli/*.c)
SHARED_FILES := $(addprefix $(SHARE)/,$(wildcard manifests/*.yaml manifests/*/*.yaml runtimes/*.* runtimes/*/*.yaml))

$(OBJ)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c $< -o $@

$(OBJ)/libovtrace.a: $(LIBRARY_SOURCES:%.c=$(OBJ)/%.o)
	@rm -f $@
	$(AR) qcs $@ $^

$(OUT)/bin/ovtrace: $(CLI_SOURCES:%.c=$(OBJ)/%.o) $(OBJ)/libovtrace.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(USER_LIBS) -o $@

$(SHARED_FILES): $(SHARE)/%: %
	@install -D -m 644 $< $@

all: $(OUT)/bin/ovtrace $(SHARED_FILES) $(PRODUCTS)

include scripts/install/build.mk tests/build.mk
-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
endif
