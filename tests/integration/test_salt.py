"""A spec states its salt, so that no test split is public by accident."""

import re

from rota_assets.defs.group import load_group
from rota_assets.pipeline.project import Project
from tests.support.projects import SHOP

UNSALTED = SHOP.replace('salt = ""\n', "")


def test_missing_salt_is_refused(project):
    """The error suggests a line that makes the spec valid."""
    project.write_spec("shop", UNSALTED)
    project.write_spec("other", UNSALTED)
    result = project.try_build()
    assert (result.status, project.glob_store("*")) == (2, [])
    assert "shop.toml: salt: missing" in result.err
    first, second = re.findall(r'salt = "[0-9a-f]{32}"', result.err)
    assert first != second

    project.write_spec("shop", f"{first}\n{UNSALTED}")
    project.build_version("shop")
    assert project.run_cli("show", "shop@1", "--json").json["salt"] == "secret"


def test_card_shows_a_public_salt(built):
    assert "public: anyone can regenerate the test split" in built.run_cli("show", "shop@1").out
    assert built.run_cli("show", "cases@1", "--json").json["salt"] is None


def test_refusal_has_a_stable_fingerprint(project):
    """Otherwise the sensor would wait indefinitely for the spec to stop changing, and build no environment."""
    project.write_spec("shop", UNSALTED)
    first, second = (load_group(Project(project.root), "shop") for _ in range(2))
    assert first.error
    assert first.get_fingerprint("version") == second.get_fingerprint("version")


def test_salt_is_not_stored(project):
    project.write_spec("shop", SHOP.replace('salt = ""', 'salt = "a-secret-salt"'))
    project.build_version()
    assert "a-secret-salt" not in project.glob_store("shop/data/*/manifest.json")[0].read_text()
