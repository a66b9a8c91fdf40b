# The C builds. `./build.sh` finds the compilers and calls this; each variant has its own objects.
MAKEFLAGS += --no-builtin-rules
.SECONDARY:

EMCC ?= emcc
CLANG ?= $(firstword $(shell command -v clang-22 || command -v clang || true) cc)

CORE := $(sort $(shell find core -name '*.c'))
CFLAGS := -std=c11 -D_DEFAULT_SOURCE -Icore -Itests/native -pthread -MMD -MP -ffp-contract=off \
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Werror \
  -Wno-unused-parameter -Wno-missing-field-initializers

# variant NAME COMPILER FLAGS: objects and the core library under build/NAME.
define variant
build/$(1)/%.o: %.c Makefile
	@mkdir -p $$(@D)
	@$(2) $$(CFLAGS) $(3) -c $$< -o $$@
-include $$(shell find build/$(1) -name '*.d' 2>/dev/null)
endef

# native NAME FLAGS: build/NAME/bin/X from tests/native/X.c and the core.
define native
$(call variant,$(1),$$(LAUNCHER) $$(CLANG),$(2))
build/$(1)/core.a: $$(CORE:%.c=build/$(1)/%.o)
	@rm -f $$@ && ar rcs $$@ $$^
build/$(1)/bin/%: build/$(1)/tests/native/%.o build/$(1)/core.a
	@mkdir -p $$(@D)
	@$$(CLANG) $(2) -pthread $$^ -lm -o $$@
endef

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
$(eval $(call native,asan,-O1 -gline-tables-only $(SANITIZE)))
$(eval $(call native,tsan,-O1 -gline-tables-only -fsanitize=thread))
$(eval $(call native,native,-O2 -g))
