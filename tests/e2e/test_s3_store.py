"""A real S3-compatible server on 127.0.0.1."""

import json
import shutil
import subprocess

import pytest
import requests

import rota_assets
from rota_assets.store.errors import UnreachableError
from rota_assets.store.store import Store
from tests.support.play import score_reference
from tests.support.projects import SHOP, create_fork_pool, flip_byte, wait_until
from tests.support.races import race_builders, race_publishers
from tests.support.servers import find_free_port, is_listening, kill_tree, require_program

KEY, SECRET = "TESTKEYFORROTA", "test-secret-that-must-stay-unseen"


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    directory, ports = (
        tmp_path_factory.mktemp("s3"),
        {part: find_free_port() for part in ("master", "volume", "filer", "s3")},
    )
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (directory / "keys.json").write_text(json.dumps({"identities": [identity]}))
    options = [
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        f"-dir={directory}",
        "-s3",
        f"-s3.config={directory / 'keys.json'}",
    ]
    options += ["-s3.port.iceberg=0", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=64"]
    options += [
        f"-{part}.port{kind}={number}"
        for part, port in ports.items()
        for kind, number in (("", port), (".grpc", find_free_port()))
    ]
    with (directory / "log").open("w") as log:
        server = subprocess.Popen([require_program("weed"), "server", *options], cwd=directory, stdout=log, stderr=log)
    try:
        wait_until(lambda: is_listening(ports["s3"]) or server.poll() is not None)
        assert server.poll() is None, (directory / "log").read_text()[-2000:]
        requests.post(f"http://127.0.0.1:{ports['filer']}/buckets/rota/", timeout=30).raise_for_status()
        yield f"http://127.0.0.1:{ports['s3']}"
    finally:
        kill_tree(server)


@pytest.fixture
def s3(s3_server, monkeypatch, tmp_path):
    """The URL of an empty store."""
    variables = {"ENDPOINT_URL": s3_server, "ALLOW_HTTP": "true", "REGION": "local"}
    for name, value in (variables | {"ACCESS_KEY_ID": KEY, "SECRET_ACCESS_KEY": SECRET}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("ROTA_CACHE", str(tmp_path / "mirror"))
    return f"s3://rota/{tmp_path.name}"


@pytest.mark.slow
def test_build_load_and_offline_use(s3, project, built, tmp_path, monkeypatch):
    """A pin with a digest loads offline, and no credential is written to disk."""
    monkeypatch.setenv("ROTA_STORE", s3)
    project.write_spec("shop", SHOP)
    result = project.build_version()
    assert (result["pin"], project.build_version()["new"], project.glob_store("*")) == (
        built.load_version("shop@1").pin,
        False,
        [],
    )
    assert project.run_cli("audit", "shop@latest").status == 0

    def score_references(pin):
        env = rota_assets.load(pin)
        return [env.score(episode).total for episode in env.reference_episodes()]

    assert score_references("shop@1") == [1] * 9
    [chunk] = (tmp_path / "mirror").glob("**/tasks/*.parquet")
    flip_byte(chunk)
    assert score_references("shop@1") == [1] * 9  # the damaged copy is fetched again

    env = rota_assets.load("shop@1")
    with create_fork_pool() as pool:
        assert pool.submit(score_reference, env, env.task_ids()[0]).result(60) == 1

    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{find_free_port()}")
    assert score_references(result["pin"]) == [1] * 9
    with pytest.raises(UnreachableError):
        score_references("shop@latest")
    written = [
        path.read_bytes() for root in (project.root, tmp_path / "mirror") for path in root.rglob("*") if path.is_file()
    ]
    assert not any(secret.encode() in data for data in written for secret in (KEY, SECRET))


@pytest.mark.slow
def test_withdrawal_overrides_cache(s3, project, monkeypatch):
    monkeypatch.setenv("ROTA_STORE", s3)
    project.write_spec("shop", SHOP)
    pin = project.build_version()["pin"]
    rota_assets.load(pin)
    project.run_cli("withdraw", pin, "--reason", "a bad rule")
    for endpoint in (None, f"http://127.0.0.1:{find_free_port()}"):
        if endpoint:
            monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        with pytest.raises(rota_assets.WithdrawnError, match="a bad rule"):
            rota_assets.load(pin)


@pytest.mark.slow
def test_concurrent_publishers(s3, built, tmp_path):
    race_publishers(built, s3)
    race_builders(tmp_path, {"ROTA_STORE": s3})


@pytest.mark.slow
def test_error_hides_credentials(s3, project, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    result = project.run_cli("list", "--store", s3)
    assert (result.status, "403" in result.err) == (2, True)
    assert not any(secret in result.err for secret in (KEY, "a-wrong-secret"))


@pytest.mark.slow
def test_rejected_key_and_missing_bucket_are_not_offline(s3, built, monkeypatch):
    pin, missing_url = built.load_version("shop@1").pin, "s3://missing/store"
    for url in (s3, missing_url):
        shutil.copytree(built.store / "shop", Store(url).mirror.root / "shop")
    with pytest.raises(rota_assets.InputError, match="NoSuchBucket"):
        rota_assets.load(pin, missing_url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "REVOKEDKEY")
    with pytest.raises(rota_assets.InputError, match="InvalidAccessKeyId"):
        rota_assets.load(pin, s3)


def list_environments(url):
    return Store(url).list_environments()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_process_does_not_hang(s3):
    assert list_environments(s3) == []
    with create_fork_pool() as pool, pytest.raises(UnreachableError, match="after a fork"):
        pool.submit(list_environments, s3).result(30)


@pytest.mark.parametrize(
    "url", [f"s3://{KEY}:{SECRET}@bucket/x", f"az://container/x?sig={SECRET}", f"ftp://{SECRET}/x"]
)
def test_invalid_url_is_not_echoed(project, url):
    result = project.run_cli("list", "--store", url)
    assert (result.status, SECRET in result.err) == (2, False)
