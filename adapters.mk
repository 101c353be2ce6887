# Each adapter is tested and type-checked against its real framework. The frameworks' pins conflict, so each has a
# virtual environment of its own, which lies over the main one and holds only what its lock adds or changes.

FRAMEWORKS := verifiers inspect trl mcp
ADAPTER_TESTS := $(FRAMEWORKS:%=test-adapter-%)
EVAL_TESTS := test-eval-small_model test-eval-command
SITE_PACKAGES := -c "import sysconfig; print(sysconfig.get_path('purelib'))"

.PHONY: install-adapters test-adapters $(ADAPTER_TESTS) $(EVAL_TESTS) lock-adapters

install-adapters: $(FRAMEWORKS:%=.venv/adapters/%/locked)

# Two targets run at a time, the slowest first, and each prints its output when it ends.
test-adapters: $(INSTALLED)  ## play each framework for real, with scripted models and a small real one
	$(MAKE) --no-print-directory --jobs 2 --output-sync=target --keep-going $(EVAL_TESTS) $(ADAPTER_TESTS)

# Where a framework is missing its tests skip whole, and pytest, having none left to run, fails.
$(ADAPTER_TESTS): test-adapter-%: .venv/adapters/%/locked $(INSTALLED)
	$(<D)/bin/python -m mypy --config-file tests/e2e/adapters/mypy.ini --cache-dir $(<D)/mypy \
		$(wildcard rota_assets/adapters/$*.py rota_assets/adapters/$*_runner.py)
	$(<D)/bin/python -m pytest -q tests/e2e/adapters/test_$*_adapter.py

$(EVAL_TESTS): test-eval-%: .venv/adapters/inspect/locked $(INSTALLED)
	$(<D)/bin/python -m pytest -q tests/e2e/adapters/test_eval_$*.py

.venv/adapters/%/locked: locks/%.lock .venv/locked
	$(BIN)/python -m venv --clear --without-pip $(@D)
	$(BIN)/python -c "import sysconfig; print('import site; site.addsitedir(%r)' % sysconfig.get_path('purelib'))" \
		> "$$($(@D)/bin/python $(SITE_PACKAGES))/main.pth"
	$(@D)/bin/python -m pip install --quiet --no-deps --requirement $<
	touch $@

# Each lock starts from the main one, to differ from it as little as it can. No test needs PyTorch's gigabytes.
lock-adapters:  ## needs uv
	for framework in $(FRAMEWORKS); do \
		cp requirements.lock locks/$$framework.lock && \
		echo torch | uv pip compile --quiet --universal --python-version $(PYTHON_VERSION) --no-header --no-annotate \
			--extra $$framework $$([ $$framework != inspect ] || echo --group small-model) \
			--excludes - pyproject.toml --output-file locks/$$framework.lock || exit; \
	done
