HTTP_ORIGIN_OBJECTS := $(patsubst %.c,$(OBJ)/%.o,$(wildcard workloads/http-origin/*.c))

$(OBJ)/workloads/http-origin/%.o $(OBJ)/lint/workloads/http-origin/%.ok: USER_FLAGS += $(LLHTTP_FLAGS)

$(LIBEXEC)/http-origin: $(HTTP_ORIGIN_OBJECTS) $(LLHTTP_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LLHTTP_LIBS) -o $@

PRODUCTS += $(LIBEXEC)/http-origin
