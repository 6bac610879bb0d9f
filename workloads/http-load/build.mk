HTTP_LOAD_OBJECTS := $(patsubst %.c,$(OBJ)/%.o,$(wildcard workloads/http-load/*.c))

ifdef LLHTTP_PACKAGE
LLHTTP_FLAGS := $(shell $(PKG_CONFIG) --cflags $(LLHTTP_PACKAGE))
LLHTTP_LIBS := $(shell $(PKG_CONFIG) --libs $(LLHTTP_PACKAGE))
else
LLHTTP_FLAGS := -isystem $(LLHTTP_INCLUDE_DIR)
LLHTTP_OBJECTS := $(addprefix $(OBJ)/llhttp/,api.o http.o llhttp.o)
endif

$(OBJ)/workloads/http-load/%.o $(OBJ)/lint/workloads/http-load/%.ok: \
	USER_FLAGS += -Iworkloads $(LLHTTP_FLAGS)

$(LLHTTP_OBJECTS): $(OBJ)/llhttp/%.o: $(LLHTTP_SOURCE_DIR)/%.c
	@mkdir -p $(@D)
	$(CC) $(LLHTTP_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(LIBEXEC)/http-load: $(HTTP_LOAD_OBJECTS) $(LLHTTP_OBJECTS) \
		$(addprefix $(OBJ)/workloads/bench/common/,report.o program.o seen.o)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread $^ $(LLHTTP_LIBS) -lm -o $@

PRODUCTS += $(LIBEXEC)/http-load
