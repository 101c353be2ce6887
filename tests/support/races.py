"""Concurrent publishers and builds on one store."""

from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from rota_assets.store.publish import publish_version
from rota_assets.store.store import Store
from tests.support.projects import SHOP, ProjectDirectory


def race_publishers(built, location):
    """Publish to `location` from eight threads at once, two with each of four contents."""
    version = built.load_version("shop@1").version
    files = [(path, version.read_file(path)) for path in version.manifest.files]

    def publish_variant(index):
        identity = version.manifest.identity | {"generator_version": str(index % 4)}
        return publish_version(Store(location), "raced", replace(version.manifest, identity=identity), files)

    with ThreadPoolExecutor(8) as executor:
        results = list(executor.map(publish_variant, range(8)))
    assert [entry for entry, _ in results[:4]] == [entry for entry, _ in results[4:]]
    assert sorted(entry.number for entry, is_new in results if is_new) == [1, 2, 3, 4]
    storage = Store(location).storage
    names = [name for name in storage.list_names("raced/data") if storage.read_file(f"raced/data/{name}/manifest.json")]
    assert names == sorted(entry.folder for entry, _ in results[:4])


def race_builders(tmp_path, variables):
    """Run three builds under `tmp_path` at once, with environment `variables` that name one store."""
    specs = [SHOP, SHOP, SHOP.replace("train = 6", "train = 7")]
    # The first two also share a project directory, and so its cache, its manifests and its Dagster instance.
    projects = [ProjectDirectory(tmp_path / name, shop=spec) for name, spec in zip("aab", specs, strict=True)]

    def run_build(project, shard_size):
        project.variables |= variables
        return project.run_subprocess("build", "--workers", 1, "--shard-size", shard_size, "--json")

    with ThreadPoolExecutor(3) as executor:
        results = list(executor.map(run_build, projects, (0, 2, 0)))
    assert [result.status for result in results] == [0] * 3, results
    first, second, other = (result.json[0] for result in results)
    assert (first["pin"], first["new"] + second["new"]) == (second["pin"], 1)
    assert {first["number"], other["number"]} == {1, 2}
