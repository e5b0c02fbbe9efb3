"""Expected values are what the Go libraries that Argo CD 3.5.1 uses give."""

import fnmatch
import random
from datetime import UTC, datetime, timedelta

import pytest

from kubeplatform.families.argocd import windows
from kubeplatform.families.argocd.syntax import globs, keys, urls
from kubeplatform.families.argocd.syntax.cron import parse_schedule
from kubeplatform.model.duration import parse_duration
from tests.argocd.objects import GPG_KEY, GPG_KEY_ID

NOON = datetime(2025, 1, 15, 12, tzinfo=UTC)  # A Wednesday.


@pytest.mark.parametrize(
    ("pattern", "text", "separator", "expected"),
    [
        ("", "", "", True),
        ("", "a", "", False),
        ("a/*", "a/b/c", "/", False),
        ("a/*", "a/b/c", "", True),
        ("a/**", "a/b/c", "/", True),
        ("a?c", "a/c", "/", False),
        ("[!a]", "b", "", True),
        ("[^a]", "b", "", False),
        ("[a-c0-9]", "a", "", False),
        ("[c-a]", "b", "", False),
        ("{web,api-{eu,us}}", "api-us", "", True),
        ("{web,api", "api", "", True),
        (r"a\*", "ab", "", False),
        (r"a\*", "a*", "", True),
        ("a.c*", "abc", "", False),
        ("Web*", "web", "", False),
        ("shop-*-eu", "shop-eu", "", True),
        ("*a" * 40 + "b", "a" * 200, "", False),
    ],
)
def test_glob(pattern, text, separator, expected):
    assert globs.matches(pattern, text, separator) is expected


def test_globs_agree_with_the_shells_where_the_dialects_overlap():
    chance = random.Random(1)
    for _ in range(1000):
        pattern = "?" + "".join(chance.choices(["a", "b", "*", "?", "[ab]", "[!a]"], k=chance.randint(0, 5)))
        text = "".join(chance.choices("abc", k=chance.randint(0, 6)))
        assert globs.matches(pattern, text) == fnmatch.fnmatchcase(text, pattern), (pattern, text)


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        (" HTTPS://Git.Example.com/A.git\n", "https://git.example.com/a"),
        ("https://h/a.git/", "https://h/a.git/"),
        ("git@h:a/b.git", "git@h/a/b"),
        ("ssh://git@h:2222/a", "git@h:2222/a"),
        ("https://h/{a,b}/*", "https://h/%7Ba,b%7D/%2A"),
        ("https://h/a%2Fb/[a-c]*", "https://h/a%2fb/[a-c]*"),
        ("https://*@h/a", "https://%2A@h/a"),
        ("https://[::1]:8443/a", "https://[::1]:8443/a"),
        ("registry.example.com:5000/charts", "registry.example.com:5000/charts"),
        ("10.0.0.1:5000/charts", ""),
        ("https://{a,b}.example.com/x", ""),
        ("https://h:*/a", ""),
        ("*://h/a", ""),
        ("https://h/100%", ""),
    ],
)
def test_normalising(url, normal):
    assert urls.normalise(url) == normal


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:token@h/a", "https://***@h/a"),
        ("https://token@h/a", "https://***@h/a"),
        ("socks5://me:token@h", "socks5://***@h"),
        ("git@h:a/b", "git@h:a/b"),
        ("ssh://git@h:22/a", "ssh://git@h:22/a"),
    ],
)
def test_credentials_in_a_url_are_not_shown(url, shown):
    assert urls.shown(url) == shown


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("0", 0), ("1h30m", 5400), ("1.5h", 5400), ("500ms", 0.5), ("-1m", -60)]
    + [(text, None) for text in ("", "5", "1d", "1H", "1h 30m", "9999999h")],
)
def test_duration(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    ("schedule", "following"),
    [
        ("* * * * *", "2025-01-15 12:01"),
        ("5/20 * * * *", "2025-01-15 12:05"),
        ("0 0 1 * FRI", "2025-01-17 00:00"),
        ("0 0 */1 * fri", "2025-01-17 00:00"),
        ("0 0 */2 * sat", "2025-01-17 00:00"),
        ("0 0 29 feb ?", "2028-02-29 00:00"),
        ("TZ=Asia/Tokyo 0 9 * * *", "2025-01-16 00:00"),
    ],
)
def test_next_firing(schedule, following):
    assert f"{parse_schedule(schedule).next_after(NOON):%F %R}" == following


@pytest.mark.parametrize(
    "schedule",
    [
        "",
        "@daily",
        "0 0 * * 7",
        "0 0 L * *",
        "0 22-2 * * *",
        "*/0 * * * *",
        "0 0 0 * * *",
        "TZ=X/Y * * * * *",
    ],
)
def test_bad_schedule(schedule):
    with pytest.raises(ValueError, match=r"\w"):
        parse_schedule(schedule)


def test_the_opening_that_is_announced_is_the_first():
    chance = random.Random(2)
    opened = 0
    for _ in range(60):
        parsed = [
            windows.Window.parse(
                {
                    "kind": chance.choice(["allow", "deny"]),
                    "schedule": f"{chance.choice([0, 30])} {chance.randrange(24)} * * *",
                    "duration": f"{chance.randint(1, 12)}h",
                    "timeZone": chance.choice(["", "Asia/Kolkata"]),
                }
            )
            for _ in range(chance.randint(1, 3))
        ]
        now = NOON + timedelta(minutes=1)
        if not windows.can_sync(parsed, now, manual=False):
            moments = (now + timedelta(minutes=30 * step) for step in range(100))
            first = next((at for at in moments if windows.can_sync(parsed, at, manual=False)), None)
            opening = windows.next_opening(parsed, now, manual=False)
            if first:
                assert opening <= first
                assert windows.can_sync(parsed, opening, manual=False)
                opened += 1
    assert opened > 10


@pytest.mark.parametrize("text", [GPG_KEY, GPG_KEY.replace("\n", "\r\n"), f"\ufeffRelease key:\n{GPG_KEY}"])
def test_gpg_key_id(text):
    assert keys.gpg_key_id(text) == GPG_KEY_ID


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("hello", "no armoured"),
        (GPG_KEY * 2, "2 armoured"),
        (GPG_KEY.replace("PUBLIC", "PRIVATE"), "private"),
        ("\n".join(GPG_KEY.splitlines()[:4] + GPG_KEY.splitlines()[-1:]), "cut short"),
    ],
)
def test_bad_gpg_key(text, reason):
    with pytest.raises(ValueError, match=reason):
        keys.gpg_key_id(text)
