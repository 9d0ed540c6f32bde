"""Hides the values in a folder's dotenv and key files, wherever they show."""

import html
import json
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from urllib.parse import quote, quote_plus

MASK = "[masked]"
LARGEST_FILE = 1_000_000
GIT_CONFIG = r"\.git/(modules/.*/)?config$"
TERRAFORM = r"\.(tfvars(\.json)?|tfstate(\.backup)?)$"
FILE_NAMES = (
    r"/\.(env([.-][^/]*)?|envrc|dev\.vars|flaskenv|netrc|npmrc|pypirc|pgpass|secrets)$",
    r"\.(env|pem|key|token)$",
    r"/id_(rsa|dsa|ecdsa|ed25519)[^/]*$",
    r"(credentials|/secrets?|/token)(\.(json|ya?ml|toml|ini|txt))?$",
    r"(api[-_]?key|service[-_]account)[^/]*$",
    GIT_CONFIG,
    TERRAFORM,
)
SECRET_FILE = re.compile("|".join(FILE_NAMES), re.IGNORECASE)
NOT_SECRET = re.compile(
    r"\.(example|sample|template|dist|pub|pyc?|pyi|[cm]?[jt]sx?|map|go|rs|rb|java|php|[ch]|md|rst|html|csv)$"
)
SETTING = re.compile(
    r"""(?<![\w.-]) (?P<name>[\w.-]++) ["']? [ \t]* (?: = | :(?!//) ) [ \t]*+
    (?: (?P<quote>["'`]) (?P<quoted>(?: \\. | (?!(?P=quote))[^\\] ){0,20000}+) (?P=quote) (?![^\s,;\#}\]])
      | (?![{\[]\s*["{\n]) (?P<bare>[^\n]*) )""",
    re.DOTALL | re.VERBOSE,
)
SECRET_NAME = re.compile("pass|pwd|secret|key|token|auth|pin|salt|cred", re.IGNORECASE)
# Known by their shape, whichever file they are in.
SHAPES = re.compile(
    r"(?<=PRIVATE KEY-----)(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+"
    r"|(?<![^\n])[A-Za-z0-9+/=]++(?=\s+-----END [A-Z ]*PRIVATE KEY)"
    r"|(?:(?<=(?i:authorization: basic ))|(?<=(?i:authorization: bearer )))[\w+/=.~-]{16,}"
    r"|\b(?:sk-(?=[\w-]{0,60}\d)[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}"
    r"|AKIA[0-9A-Z]{16}|xox[abpr]-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|AIza[\w-]{35})"
)
# Who signs in, in an address. A token may stand in the place of the name.
SIGN_IN = re.compile(
    r"(?<=://)(?P<user>[^\s:/@]{0,300}+)(?::(?!\d+[?#])(?P<password>[^\s/\"'`]{0,300}))?(?=@(?!sha256:))"
)
TOKEN = re.compile(r"(?=.*\d)[\w-]{20,}")
STAND_IN = re.compile(
    r"\$\w+|\$?\{.*\}|\$\(.*\)|<.*>|\[.*\]|%(\(\w+\))?s|\*+|x+|pass(word)?|pwd|", re.IGNORECASE
)
# A value that no file holds any more, as in git's history, is known only by the name before it.
NAME = re.compile(
    r"""(?P<name>(?<![A-Z0-9_])[A-Z][A-Z0-9_]*+(?==)|(?<!\w)\w++)(?P<sign>["']?[ \t]*+[=:][ \t]*+)"""
)
# In quotes, in the marks of `git diff --word-diff`, or bare.
VALUE = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|\[-(.{1,300}?)-\]|([^\s=:"'](?:(?!\\n)\S){0,2000})""")
SECRET_VARIABLE = re.compile(r"(^|_)(PASS(WORD|WD|PHRASE)?|SECRET|TOKEN)$|(API|ACCESS|PRIVATE|SECRET)_?KEY")
CODE = re.compile(r"[$({\[].*|[\w.]+[(\[].*|[a-z_]+(\.[a-z_]+)+,?")
# Masking `true`, `8000` or `production` everywhere would leave little to read.
ORDINARY = re.compile(r"[a-z]{1,11}|[\d.]{1,9}|.{1,7}")
# What splits a value without showing: the zero bytes of UTF-16, and colours.
INVISIBLE = re.compile(r"\0|\x1b\[[0-9;]*m(?:\x1b\[K)?")


@dataclass(frozen=True)
class FoundValues:
    patterns: Sequence[tuple[str, str]] = ()  # each value with the pattern that finds it, the longest first
    names: frozenset[str] = frozenset()


class FileSecrets:
    def __init__(self, places: Sequence[Path], earlier: "FileSecrets | None" = None) -> None:
        """The values that an earlier search found stay hidden."""
        known: FoundValues = earlier._found.result() if earlier else FoundValues()
        self.has_masked: bool = earlier.has_masked if earlier else False
        # The search goes on beside the sandbox's start, which so does not wait for a large folder.
        pool = ThreadPoolExecutor(1)
        texts = chain.from_iterable(map(_secret_files, places))
        self._found: Future[FoundValues] = pool.submit(_values_in, texts, known)
        pool.shutdown(wait=False)

    def learn(self, paths: Iterable[str], read: Callable[[str, int], bytes | None]) -> None:
        """Take in the values of those files, new or changed since the search, that hold secrets."""
        texts: list[str] = []
        for path in paths:
            if SECRET_FILE.search(f"/{path}"):
                with suppress(OSError):
                    texts += _texts(path, read(path, LARGEST_FILE + 1) or b"")
        if texts:
            found, self._found = _values_in(texts, self._found.result()), Future()
            self._found.set_result(found)

    def mask(self, text: str, redact: Callable[[str], str] = str) -> str:
        """`redact` hides the user's own secrets first."""
        masked = self._masked(redact(text))
        if (plain := INVISIBLE.sub("", masked)) != masked and (
            hidden := self._masked(redact(plain))
        ) != plain:
            return hidden
        return masked

    def _masked(self, text: str) -> str:
        if not text.strip("$ \r\n"):
            return text
        masked = text
        # A pattern's first group is the name before the value, or empty.
        for value, pattern in self._found.result().patterns:
            if value in masked:
                masked = re.sub(pattern, rf"\1{MASK}", masked)
        masked = SHAPES.sub(
            lambda found: re.sub(r"\S+", MASK, found[0]), SIGN_IN.sub(_hidden_sign_in, masked)
        )
        masked = _masked_by_name(masked, self._found.result().names)
        self.has_masked |= masked != text
        return masked


def _masked_by_name(text: str, known: frozenset[str]) -> str:
    """Source code has such names too, so what reads like code or a stand-in stays."""
    parts, done = [], 0
    for named in NAME.finditer(text):
        name, start = named["name"], named.end()
        is_variable = named["sign"] == "=" and name.isupper()  # as in a dotenv file
        is_secret = bool(is_variable and SECRET_VARIABLE.search(name))
        if start < done or not (is_secret or name in known) or not (found := VALUE.match(text, start)):
            continue
        value = found[group := found.lastindex or 0]
        if is_variable:
            is_secret |= bool(SECRET_NAME.search(name) or not ORDINARY.fullmatch(value))
        else:
            is_literal = len(value) > 5 and (value != found[0] or re.search(r"\d", value))
            is_secret = bool(SECRET_NAME.search(name) and is_literal)
        if is_secret and not (STAND_IN.fullmatch(value) or CODE.fullmatch(value)):
            parts += [text[done : found.start(group)], MASK]
            done = found.end(group)
    return "".join(parts) + text[done:]


def _hidden_sign_in(found: re.Match[str]) -> str:
    user, password = MASK if TOKEN.fullmatch(found["user"]) else found["user"], found["password"]
    return user if password is None else f"{user}:{password if STAND_IN.fullmatch(password) else MASK}"


def _values_in(texts: Iterable[str], known: FoundValues) -> FoundValues:
    patterns, names = set(known.patterns), set(known.names)
    for name, written in chain.from_iterable(map(_settings, texts)):
        names.add(name)
        for value in _escaped(written):
            literal = re.escape(value)
            if name:
                patterns.add((value, rf"""(\b{re.escape(name)}["']?[ \t]*[=:][ \t]*["'`]?){literal}(?!\w)"""))
            if not ORDINARY.fullmatch(written):
                patterns.add((value, f"(){literal}"))
            elif SECRET_NAME.search(name) and len(written) > 3 and value.lower() not in ("true", "false"):
                patterns.add((value, rf"()(?<!\w){literal}(?!\w)"))
    return FoundValues(sorted(patterns, key=lambda pair: (-len(pair[0]), pair)), frozenset(names))


def _escaped(value: str) -> set[str]:
    """The value itself, and as programs print it for Python, JSON, an address, HTML or a shell."""
    data = os.fsencode(value)
    in_python = [repr(value)[1:-1], ascii(value)[1:-1], repr(data)[2:-1]]
    return {
        value,
        *(
            form.replace("\\'", "'").replace("'", apostrophe)
            for form in in_python
            for apostrophe in ("'", "\\'")
        ),
        *(json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)),
        *(quote(data), quote(data, safe=""), quote_plus(data), html.escape(value)),
        *(value.replace("'", "'\\''"), re.sub(r'[$`"\\]', r"\\\g<0>", value)),
    }


def _settings(text: str) -> Iterator[tuple[str, str]]:
    for found in SETTING.finditer(text):
        value = found["quoted"] or re.sub(r"\s#.*", "", found["bare"] or "").lstrip("\"'")
        for line in re.split(r"\n|\\n", value):
            if re.search(r"\w", line) and not line.startswith("-----"):
                yield found["name"], line.strip()
    for password in re.findall(r"(?:://[^\s:/@]*:|\bpassword[ \t]+)([^\s@]+)", text):
        yield "password", password
    for line in re.findall(r"(?m)^[A-Za-z0-9+/]+=*$", text) if "PRIVATE KEY" in text else ():
        yield "key", line
    # A key on a line of its own. Its last `=` are padding.
    for line in re.findall(r"(?m)^[ \t]*([^\s=#\[-][^\s=]{7,}(?<!:)=*)[ \t]*$", text):
        if not re.fullmatch(r"[A-Z_]+=", line):
            yield "", line


def _secret_files(place: Path) -> Iterator[str]:
    search = 'find "$0" -print0 | grep -zEi -e "$1"'
    found = subprocess.run(
        ["sh", "-c", search, place, "|".join(FILE_NAMES)],
        capture_output=True,
        check=False,
        env={"LC_ALL": "C", "PATH": os.defpath},
    )
    for name in map(os.fsdecode, found.stdout.split(b"\0")[:-1]):
        with suppress(OSError, RuntimeError):  # the sandbox cannot read it either
            path = Path(name).resolve()
            if path.is_relative_to(place.resolve()) and path.is_file():
                with path.open("rb") as file:
                    yield from _texts(name, file.read(LARGEST_FILE + 1))


def _texts(name: str, data: bytes) -> list[str]:
    """What to look for values in, given a file whose name suggests some."""
    if NOT_SECRET.search(name) or len(data) > LARGEST_FILE:
        return []
    encoding = json.detect_encoding(data)  # PowerShell writes UTF-16
    text = data.decode(encoding, "replace")
    if "\0" in text or ("PRIVATE KEY" not in text and "-----BEGIN CERTIFICATE" in text):
        return []
    if re.search(GIT_CONFIG, name):  # the rest of it is no secret
        passwords = [found["password"] for found in SIGN_IN.finditer(text) if found["password"]]
        return [f"sign_in={value}" for value in passwords if not STAND_IN.fullmatch(value)]
    if re.search(TERRAFORM, name):  # most of it is regions and sizes
        return [found[0] for found in SETTING.finditer(text) if SECRET_NAME.search(found["name"])]
    # A value that is not UTF-8 shows in two ways: as `cat` prints it, and as a program that decodes it does.
    printed = data.replace(b"\0", b"")
    return list({text, *(printed.decode(errors=way) for way in ("replace", "surrogateescape"))})
