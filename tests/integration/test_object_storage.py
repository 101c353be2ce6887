"""Remote stores that fail, lack a feature or use an AWS profile. Every endpoint is on 127.0.0.1."""

import json
import os
import shutil
import sys

import pytest

import rota_assets
from rota_assets.store.errors import UnreachableError
from rota_assets.store.publish import publish_version
from rota_assets.store.store import Store
from tests.support.object_server import run_object_server
from tests.support.projects import create_fork_pool
from tests.support.servers import find_free_port

S3_URL = "s3://bucket"
STORE_URLS = [S3_URL, "gs://bucket", "az://bucket"]


def set_endpoint(monkeypatch, url):
    for name in ("AWS_ENDPOINT_URL", "GOOGLE_BASE_URL", "AZURE_STORAGE_ENDPOINT"):
        monkeypatch.setenv(name, url)


def remove_aws_keys(monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")


def get_closed_url():
    return f"http://127.0.0.1:{find_free_port()}"


@pytest.fixture
def server(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("GOOGLE_", "AZURE_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    with run_object_server() as server:
        variables = {
            "AWS_ACCESS_KEY_ID": "ENVIRONMENTKEY",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_CONFIG_FILE": tmp_path / "config",
            "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "credentials",
            "GOOGLE_BEARER_TOKEN": "dummy-token",
            "AZURE_STORAGE_ACCOUNT_NAME": "account",
            "AZURE_STORAGE_ACCOUNT_KEY": "ZHVtbXk=",
            "ROTA_CACHE": tmp_path / "cache",
            # If a regression ignores an endpoint or a profile, its requests end at this server too.
            "AWS_METADATA_ENDPOINT": server.url,
            "HTTP_PROXY": server.url,
            "HTTPS_PROXY": server.url,
            "NO_PROXY": "127.0.0.1",
        }
        variables |= {f"{provider}_ALLOW_HTTP": "true" for provider in ("AWS", "GOOGLE", "AZURE")}
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        set_endpoint(monkeypatch, server.url)
        yield server


@pytest.fixture
def cached_pin(built, server):
    """A pin with a digest, whose files are in the cache of each of `STORE_URLS`."""
    for url in STORE_URLS:
        shutil.copytree(built.store / "shop", Store(url).mirror.root / "shop")
    return built.load_version("shop@1").pin


def assert_store_error(pin, url, cause):
    with pytest.raises(rota_assets.InputError, match=cause) as caught:
        rota_assets.load(pin, url)
    assert not isinstance(caught.value, UnreachableError)


def publish_shop(built):
    version = built.load_version("shop@1").version
    files = [(path, version.read_file(path)) for path in version.manifest.files]
    return publish_version(Store(S3_URL), "shop", version.manifest, files)[0]


@pytest.mark.parametrize("url", STORE_URLS)
@pytest.mark.parametrize(
    ("status", "code"),
    [(403, "AccessDenied"), (400, "ExpiredToken"), (401, "InvalidAuthenticationInfo"), (404, "NoSuchBucket")],
)
def test_error_response_is_not_offline(server, cached_pin, url, status, code):
    server.error_response = (status, code)
    assert_store_error(cached_pin, url, f"{status} .*{code}")


@pytest.mark.parametrize(
    ("url", "code"), list(zip(STORE_URLS, ["NoSuchBucket"] * 2 + ["ContainerNotFound"], strict=True))
)
def test_missing_bucket_is_not_a_missing_object(server, url, code):
    """Otherwise a deleted bucket would read as the absence of a withdrawal."""
    assert Store(url).storage.read_file("shop/withdrawn/1.json") is None
    server.error_response = (404, code)
    with pytest.raises(rota_assets.InputError, match=code):
        Store(url).storage.read_file("shop/withdrawn/1.json")


def test_disallowed_http_is_not_offline(cached_pin, monkeypatch):
    monkeypatch.delenv("AWS_ALLOW_HTTP")
    assert_store_error(cached_pin, S3_URL, "AWS_ALLOW_HTTP")


@pytest.mark.slow
def test_server_error_and_tls_failure_are_not_offline(server, cached_pin, monkeypatch):
    server.error_response = (503, "SlowDown")
    assert_store_error(cached_pin, S3_URL, "503 .*SlowDown")
    set_endpoint(monkeypatch, server.url.replace("http", "https"))
    assert_store_error(cached_pin, S3_URL, "TLS")


@pytest.mark.slow
@pytest.mark.parametrize("url", STORE_URLS)
def test_refused_connection_is_offline(cached_pin, monkeypatch, url):
    set_endpoint(monkeypatch, get_closed_url())
    assert rota_assets.load(cached_pin, url).pin == cached_pin


@pytest.mark.slow
def test_timeout_is_offline(server, cached_pin, monkeypatch):
    server.is_unresponsive = True
    monkeypatch.setenv("AWS_TIMEOUT", "50ms")
    assert rota_assets.load(cached_pin, S3_URL).pin == cached_pin
    with pytest.raises(UnreachableError, match="timeout"):
        rota_assets.load("shop@latest", S3_URL)


def test_missing_credentials_are_an_error_if_the_store_is_reachable(server, cached_pin, monkeypatch):
    remove_aws_keys(monkeypatch)
    server.error_response = (403, "AccessDenied")
    assert_store_error(cached_pin, S3_URL, "no AWS credentials")


@pytest.mark.slow
def test_offline_needs_no_credentials(cached_pin, monkeypatch):
    remove_aws_keys(monkeypatch)
    set_endpoint(monkeypatch, get_closed_url())
    assert rota_assets.load(cached_pin, S3_URL).pin == cached_pin


@pytest.mark.slow
def test_unreachable_token_service_is_not_offline(server, cached_pin, monkeypatch):
    monkeypatch.delenv("AZURE_STORAGE_ACCOUNT_KEY")
    for name in ("CLIENT_ID", "CLIENT_SECRET", "TENANT_ID"):
        monkeypatch.setenv(f"AZURE_{name}", "dummy")
    monkeypatch.setenv("AZURE_AUTHORITY_HOST", get_closed_url())
    server.error_response = (401, "NoAuthenticationInformation")
    assert_store_error(cached_pin, "az://bucket", "token request")


def load_pin(pin):
    return rota_assets.load(pin, S3_URL).pin


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_process_reads_the_cache(server, built):
    pin = load_pin(publish_shop(built).pin)
    with create_fork_pool() as pool:
        assert pool.submit(load_pin, pin).result(60) == pin


def test_server_without_conditional_writes_is_refused(server, built):
    server.supports_conditional_writes = False
    with pytest.raises(rota_assets.InputError, match="If-None-Match"):
        publish_shop(built)
    assert server.objects == {}
    server.supports_conditional_writes = True
    assert load_pin(publish_shop(built).pin) == built.load_version("shop@1").pin


@pytest.fixture
def aws_profiles(server, tmp_path):
    (tmp_path / "credentials").write_text(
        "[default]\naws_access_key_id = DEFAULTKEY\naws_secret_access_key = dummy\n"
        "[team]\naws_access_key_id = TEAMKEY\naws_secret_access_key = dummy\n"
    )
    (tmp_path / "process.json").write_text(
        json.dumps({"Version": 1, "AccessKeyId": "PROCESSKEY", "SecretAccessKey": "dummy"})
    )
    (tmp_path / "config").write_text(
        f"[profile team]\nregion = team-region\nendpoint_url = {server.url}\n"
        f'[profile process]\ncredential_process = "{sys.executable}" -m json "{tmp_path / "process.json"}"\n'
    )


@pytest.mark.parametrize(
    ("variables", "expected_key", "expected_region"),
    [
        ({}, "DEFAULTKEY", "us-east-1"),
        ({"AWS_PROFILE": "team"}, "TEAMKEY", "team-region"),
        ({"AWS_PROFILE": "team", "AWS_REGION": "other-region"}, "TEAMKEY", "other-region"),
        ({"AWS_PROFILE": "process"}, "PROCESSKEY", "us-east-1"),
        ({"AWS_ACCESS_KEY_ID": "ENVIRONMENTKEY", "AWS_SECRET_ACCESS_KEY": "dummy"}, "ENVIRONMENTKEY", "us-east-1"),
    ],
)
def test_aws_profile_signs_requests(server, aws_profiles, monkeypatch, variables, expected_key, expected_region):
    remove_aws_keys(monkeypatch)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert Store(S3_URL).list_environments() == []
    key, _, region, *_ = server.authorization_headers[-1].partition("Credential=")[2].split("/")
    assert (key, region) == (expected_key, expected_region)


def test_aws_profile_sets_the_endpoint(server, aws_profiles, monkeypatch):
    remove_aws_keys(monkeypatch)
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setenv("AWS_PROFILE", "team")
    server.objects["shop/versions/1.json"] = b""
    assert Store(S3_URL).list_environments() == ["shop"]


def test_unknown_aws_profile_is_an_error(server, aws_profiles, cached_pin, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "mistyped")
    assert_store_error(cached_pin, S3_URL, "mistyped")
    assert server.authorization_headers == []


def test_public_bucket_needs_no_credentials(server, monkeypatch):
    remove_aws_keys(monkeypatch)
    monkeypatch.setenv("AWS_SKIP_SIGNATURE", "true")
    assert (Store(S3_URL).list_environments(), server.authorization_headers) == ([], [""])


def test_cache_is_private(server, built, tmp_path):
    load_pin(publish_shop(built).pin)
    [cache_directory] = (tmp_path / "cache").iterdir()
    paths = [cache_directory, *(path for path in cache_directory.rglob("*") if path.is_file())]
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o700, 0o600}


def test_existing_caches_become_private(server, built, cached_pin, tmp_path):
    """Including those of other stores, but not ROTA_CACHE itself or unrelated directories in it."""
    pin, cache_root = publish_shop(built).pin, tmp_path / "cache"
    cache_directories = list(cache_root.iterdir())
    (unrelated_directory := cache_root / "0123456789abcdef").mkdir()
    for directory in (cache_root, unrelated_directory, *cache_directories):
        directory.chmod(0o755)
    load_pin(pin)
    assert [directory.stat().st_mode & 0o777 for directory in cache_directories] == [0o700] * 3
    assert [directory.stat().st_mode & 0o777 for directory in (cache_root, unrelated_directory)] == [0o755] * 2
