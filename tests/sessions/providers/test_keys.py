from ssl import CERT_REQUIRED

import httpx2
import pytest

from banco.sessions.core.turns import Fault
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.players.vendors import VENDORS
from banco.sessions.providers.model import connect
from tests.mock_provider import Say
from tests.sessions.providers.talk import each_api, each_provider, fault_of, turn

KEY = "sk-test-0123456789abcdef"


async def test_a_missing_key_names_its_variable():
    with pytest.raises(Fault, match="set DEEPSEEK_API_KEY") as caught:
        await connect(PlayerSpec.parse("deepseek:deepseek-flash"))
    assert caught.value.fatal


async def test_a_key_that_cannot_be_a_header(player, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", f"{KEY}\nè")
    with pytest.raises(Fault, match="LOCAL_API_KEY holds a character"):
        await player("local")


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_only_https_loads_certificates_and_checking_them_is_never_off(server, player, scheme, monkeypatch):
    given, create = [], httpx2.AsyncHTTPTransport.__init__

    def noting(transport, verify, **options):
        given.append(verify)
        create(transport, verify=verify, **options)

    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "__init__", noting)
    await player("local", base_url=server.url().replace("http", scheme))
    (verify,) = given
    assert verify is True if scheme == "https" else (verify.verify_mode, verify.get_ca_certs()) == (CERT_REQUIRED, [])


@each_provider
async def test_only_the_players_own_key_is_sent(server, player, provider, monkeypatch):
    others = [vendor.key_env for name, vendor in VENDORS.items() if name != provider]
    for name in (*others, "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient")
    for sdk in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{sdk}_CUSTOM_HEADERS", "X-Token: ambient\nAuthorization: Bearer ambient")
        monkeypatch.setenv(f"{sdk}_BASE_URL", server.url("nowhere"))
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{server.server_port}")
    await turn(server, await player(provider), Say("Sì."))
    monkeypatch.setenv(VENDORS[provider].key_env, f" {KEY}\n")
    await turn(server, await player(provider), Say("Sì."))
    assert [request.headers.get("authorization") for request in server.requests] == [None, f"Bearer {KEY}"]
    assert "ambient" not in str([request.headers for request in server.requests])


@each_api
async def test_an_echoed_key_goes_no_further(server, player, provider, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    model = await player(provider, key_env="MY_KEY")
    says = [Say(status=401), Say(status=400, error="x" * 185 + KEY), Say(KEY, error=KEY), Say(stop=KEY)]
    faults = [await fault_of(server, model, say) for say in says]
    assert faults[0].fatal and "check MY_KEY" in faults[0].message
    assert all(fault.__cause__ is None and fault.__context__ is None for fault in faults)
    reply = await turn(server, model, Say(KEY, [(KEY, {KEY: KEY})], KEY))
    assert reply.text == "[key]"
    assert KEY[:10] not in repr((faults, reply, vars(model)))
