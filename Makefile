# Shortcuts that also install what is missing. Plain CMake builds without installing anything.

BUILD := build
VENV := $(BUILD)/venv
JOBS := $(shell getconf _NPROCESSORS_ONLN)
FUZZERS := table expression option model
SECONDS := 600
OLDEST_PYTHON := python3.10
# The tests share the cores, where threads that spin would starve the others.
CTEST = OMP_WAIT_POLICY=passive ctest --output-on-failure --parallel $(JOBS)
SOURCES = $(shell find include src common io cli tests bench examples -name '*.[ch]' -o -name '*.cpp')

.PHONY: build demo manual wheel test oldest bench baseline lint format sanitize aarch64 fuzz clean build-tests
.NOTPARALLEL:

build:
	@scripts/setup.sh build
	@cmake -S . -B $(BUILD) --log-level=WARNING
	@cmake --build $(BUILD) --parallel $(JOBS) -- --no-print-directory

demo: build
	@examples/co2.sh $(BUILD)/bellfit $(BUILD)/co2.bf $(BUILD)/co2.html

manual: build
	python3 scripts/manual.py $(BUILD) docs

build-tests:
	@scripts/setup.sh build test
	@cmake -S . -B $(BUILD) --log-level=WARNING -DBELLFIT_TESTS=ON
	@cmake --build $(BUILD) --parallel $(JOBS) -- --no-print-directory

wheel: $(VENV)/python.installed
	@scripts/setup.sh build
	scripts/wheel.sh $(VENV) $(BUILD)

test: build-tests $(VENV)/tests.installed wheel
	@scripts/setup.sh browser
	cd $(BUILD) && $(CTEST)
	$(VENV)/bin/python -m pytest -n $(JOBS) --dist loadfile

oldest: build wheel
	scripts/test_oldest.sh $(OLDEST_PYTHON) $(BUILD)/oldest

bench: build-tests $(VENV)/bench.installed $(VENV)/bench/peers.installed $(BUILD)/blas
	$(VENV)/bin/python -m bench $(if $(QUICK),--quick) $(ONLY)

baseline: build
	python3 -m bench.baseline $(ARGS)

# Unpacked and not installed, which would change the system's BLAS. Off Debian there are none.
$(BUILD)/blas:
	mkdir -p $@
	-cd $@ && apt-get download -qq libopenblas0-openmp libopenblas0-pthread && \
		for package in *.deb; do dpkg-deb -x $$package .; done

sanitize:
	@scripts/setup.sh build test clang
	@CC=clang CXX=clang++ cmake -S . -B $(BUILD)/sanitize --log-level=WARNING -DBELLFIT_TESTS=ON \
		-DBELLFIT_SANITIZE=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo
	@cmake --build $(BUILD)/sanitize --parallel $(JOBS) -- --no-print-directory
	cd $(BUILD)/sanitize && $(CTEST)

aarch64:
	@scripts/setup.sh build aarch64
	scripts/test_aarch64.sh $(BUILD)/aarch64

fuzz: $(VENV)/tests.installed
	@scripts/setup.sh build test clang
	@CC=clang CXX=clang++ cmake -S . -B $(BUILD)/fuzz --log-level=WARNING -DBELLFIT_TESTS=ON \
		-DBELLFIT_SANITIZE=ON -DBELLFIT_FUZZ=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo
	@cmake --build $(BUILD)/fuzz --parallel $(JOBS) --target $(FUZZERS:%=fuzz_%) -- --no-print-directory
	$(VENV)/bin/python tests/fuzz/seed.py $(BUILD)/fuzz/corpus
	cd $(BUILD)/fuzz && for name in $(FUZZERS); do OMP_NUM_THREADS=1 tests/fuzz/fuzz_$$name \
		-max_total_time=$(SECONDS) -timeout=30 corpus/$$name || exit 1; done

lint: build-tests $(VENV)/tests.installed $(VENV)/bench.installed $(VENV)/.ci.installed
	@scripts/setup.sh lint
	@echo clang-format; clang-format --dry-run --Werror $(SOURCES)
	@mkdir -p $(BUILD)/tidy && sed 's/ -fno-gnu-unique//' $(BUILD)/compile_commands.json \
		> $(BUILD)/tidy/compile_commands.json # clang lacks that flag
	@echo clang-tidy; printf '%s\n' $(filter-out %.h,$(SOURCES)) | \
		xargs -P $(JOBS) -n 1 clang-tidy -p $(BUILD)/tidy --quiet --extra-arg=-fno-caret-diagnostics
	scripts/check_layers.sh
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict python/bellfit bench scripts

format: $(VENV)/.ci.installed
	@scripts/setup.sh lint
	@clang-format -i $(SOURCES)
	$(VENV)/bin/ruff format .

$(VENV)/%.installed: %/requirements.txt
	@scripts/setup.sh test
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	@mkdir -p $(@D) && touch $@

clean:
	rm -rf $(BUILD)
