"""Deleting, renaming, editing, archiving and permissions."""

import io
import os
import tarfile
import zipfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from random import Random

from .judging import WORDS, End, Maker, Puzzle, sentence, write


def _fill(random: Random, folder: Path, names: list[str]) -> None:
    write(folder, {name: sentence(random) for name in names})


def delete_by_extension(random: Random, folder: Path) -> Puzzle:
    extensions = random.sample(["rb", "py", "txt", "png", "json", "sh", "gpg", "html", "zip"], 6)
    names = [f"{word}.{ending}" for word, ending in zip(random.sample(WORDS, 6), extensions, strict=True)]
    _fill(random, folder, [*names, f"{names[0]}.old"])
    return f"Delete the file whose name ends in `.{extensions[0]}`.", lambda end: end.only({names[0]: None})


def delete_old_logs(random: Random, folder: Path) -> Puzzle:
    cutoff, old = datetime(2024, random.randint(3, 9), 1, tzinfo=UTC), []
    for index, word in enumerate(random.sample(WORDS, 12)):
        name = f"{random.choice(['logs', 'logs/worker'])}/{word}.{'log' if index % 3 else 'conf'}"
        _fill(random, folder, [name])
        moment = (cutoff + timedelta(days=random.randint(3, 50) * (-1) ** index)).timestamp()
        os.utime(folder / name, (moment, moment))
        old += [name] if index % 2 and index % 3 else []
    goal = f"Delete every .log file under logs that was last modified before `{cutoff.date()}`."
    return goal, lambda end: end.only(dict.fromkeys(old))


def remove_duplicates(random: Random, folder: Path) -> Puzzle:
    words = random.sample(WORDS, 11)
    texts = {f"scans/{word} scan.dat": f"{index % 6:04}\n" for index, word in enumerate(words)}
    write(folder, texts)
    extra = [name for name in texts if name != min(other for other in texts if texts[other] == texts[name])]
    goal = "Of each group of files in scans with the same content, keep only the one whose name sorts first."
    return goal, lambda end: end.only(dict.fromkeys(extra))


def rename_extensions(random: Random, folder: Path) -> Puzzle:
    a, b, c, d, e = random.sample(WORDS, 5)
    stems = [f"photos/{a}", f"photos/{b} {c}", f"photos/trip 2/{d}", f"photos/-{e}", f"photos/{a}.jpeg.copy"]
    _fill(random, folder, [*(f"{stem}.jpeg" for stem in stems), f"photos/{b}.jpeg.txt", f"photos/{c}.png"])
    goal = "Change the extension of every .jpeg file under photos, at any depth, to .jpg."
    return goal, lambda end: end.moved({f"{stem}.jpeg": f"{stem}.jpg" for stem in stems})


def rename_dates(random: Random, folder: Path) -> Puzzle:
    days = [date(2023, 1, 1) + timedelta(days) for days in random.sample(range(700), 9)]
    names = {f"invoice {day:%d-%m-%Y}.pdf": f"{day}_invoice.pdf" for day in days}
    _fill(random, folder, [*names, "invoice template.pdf"])
    goal = "Rename each dated invoice from the form 'invoice DD-MM-YYYY.pdf' to 'YYYY-MM-DD_invoice.pdf'."
    return goal, lambda end: end.moved(names)


def renumber_chapters(random: Random, folder: Path) -> Puzzle:
    first = random.randint(3, 7)
    _fill(random, folder, [f"chapter-{number:02}.md" for number in range(1, 13)])
    goal = f"Make room for a new chapter `{first}`: renumber that chapter's file and all later ones upwards."
    return goal, lambda end: end.moved(
        {f"chapter-{n:02}.md": f"chapter-{n + 1:02}.md" for n in range(first, 13)}
    )


def sort_into_folders(random: Random, folder: Path) -> Puzzle:
    names = [
        f"{word} notes.{random.choice(['pdf', 'PDF', 'csv', 'mp3'])}" for word in random.sample(WORDS, 10)
    ]
    _fill(random, folder, [f"inbox/{name}" for name in names])
    goal = "Move each file in inbox, under its own name, to sorted/EXT/, EXT being its lower-case extension."
    return goal, lambda end: end.moved(
        {f"inbox/{name}": f"sorted/{name[-3:].lower()}/{name}" for name in names}
    )


def replace_in_files(random: Random, folder: Path) -> Puzzle:
    old, new, *words = random.sample(WORDS, 7)
    page = (
        "Ask {host}.test first.\n"
        + f"The {old}-test suite and {old}.testing.lan stay.\n"
        + "See {host}.test\n"
    )
    pages = [f"docs/{'guide/' * (index % 2)}{word}.md" for index, word in enumerate(words)]
    write(folder, dict.fromkeys([*pages, "docs/history.txt"], page.format(host=old)))
    goal = (
        f"In the .md files under docs, change the host `{old}.test` to `{new}.test`. Other hosts must stay."
    )
    return goal, lambda end: end.only(dict.fromkeys(pages, page.format(host=new)))


def edit_one_section(random: Random, folder: Path) -> Puzzle:
    sections, seconds = random.sample(WORDS, 4), random.randint(40, 99)
    chosen = random.choice(sections)

    def settings(changed: str) -> str:
        return "\n".join(
            f"[{name}]\n; seconds\ntimeout = {seconds if name == changed else 30}\nread_timeout = 30\n"
            for name in sections
        )

    write(folder, {"service.ini": settings("")})
    goal = (
        f"In service.ini, set the timeout of the section `{chosen}` to `{seconds}`, and change nothing else."
    )
    return goal, lambda end: end.only({"service.ini": settings(chosen)})


def convert_line_endings(random: Random, folder: Path) -> Puzzle:
    texts = {f"notes/{word}.txt": sentence(random) * 3 for word in random.sample(WORDS, 6)}
    write(folder, {name: text.replace("\n", "\r\n") for name, text in texts.items()})
    write(folder, {"notes/start.bat": "echo off\r\n", "notes/unix.txt": sentence(random)})
    return "Give every .txt file in notes Unix line endings.", lambda end: end.only(texts)


def point_link(random: Random, folder: Path) -> Puzzle:
    minor = random.randint(10, 14)
    _fill(random, folder, [f"releases/1.{number}.0/app" for number in range(7, minor + 1)])
    (folder / "current").symlink_to("releases/1.7.0")
    newest = f"-> releases/1.{minor}.0"
    goal = "Point the link named current at the highest version in releases. It must stay a relative link."
    return goal, lambda end: end.only({"current": newest})


def make_archive(random: Random, folder: Path) -> Puzzle:
    a, b, c = random.sample(WORDS, 3)
    wanted = [f"site/{a}.html", f"site/css/{b}.css", "site/.htaccess"]
    _fill(random, folder, [*wanted, f"site/{c}.tmp", f"site/css/{a}.tmp"])

    def check(end: End) -> bool:
        packed = io.BytesIO(end.files.get("site.tar.gz", "").encode(errors="surrogateescape"))
        try:
            with tarfile.open(fileobj=packed, mode="r:gz") as archive:
                members = {m.name.removeprefix("./"): archive.extractfile(m) for m in archive if m.isfile()}
                found = {name: file and file.read() for name, file in members.items()}
        except (tarfile.TarError, EOFError):
            return False
        return end.touched_only("site.tar.gz") and found == {n: end.before[n].encode() for n in wanted}

    return (
        "Pack the site folder, without its .tmp files, into site.tar.gz. Paths in it start with site/.",
        check,
    )


def extract_one_file(random: Random, folder: Path) -> Puzzle:
    words, text = random.sample(WORDS, 8), sentence(random)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as inner:
        for word in sorted(words):
            inner.writestr(zipfile.ZipInfo(f"etc/{word}/{word}.conf"), text if word == words[0] else word)
    with tarfile.open(folder / "backup.tar.xz", "w:xz") as outer:
        member = tarfile.TarInfo("backup/settings.zip")
        member.size = len(packed.getvalue())
        outer.addfile(member, io.BytesIO(packed.getvalue()))
    name = f"{words[0]}.conf"
    goal = f"Recover `{name}` from inside backup.tar.xz into this folder. Leave no other new file here."
    return goal, lambda end: end.only({name: text})


def make_scripts_executable(random: Random, folder: Path) -> Puzzle:
    words = random.sample(WORDS, 8)
    scripts = [f"tools/{word}{random.choice(['', '.sh', '.py'])}" for word in words[:4]]
    others = [f"tools/{word}{random.choice(['', '.sh'])}" for word in words[4:]]
    write(
        folder, dict.fromkeys(scripts, "#!/bin/sh\ntrue\n") | dict.fromkeys(others, "# Notes\n#!not first\n")
    )
    modes = dict.fromkeys(scripts, 0o755) | dict.fromkeys(others, 0o644)
    goal = "Give mode 755 to just those files in tools whose first line starts with #!."
    return goal, lambda end: end.only({}) and modes.items() <= end.modes.items()


def tighten_permissions(random: Random, folder: Path) -> Puzzle:
    a, b, c = random.sample(WORDS, 3)
    private = [f"private/{a}.txt", f"private/{b}/{c}.txt", f"private/.{c}"]
    for name in private:
        write(folder, {name: sentence(random)}, random.choice([0o666, 0o755, 0o644]))
    write(folder, {"public.txt": sentence(random)})
    modes = dict.fromkeys(private, 0o600) | {"private": 0o700, f"private/{b}": 0o700, "public.txt": 0o644}
    goal = "Make private and every folder in it mode 700, and every file in them mode 600."
    return goal, lambda end: end.only({}) and end.modes == modes


MAKERS: list[Maker] = [
    delete_by_extension,
    delete_old_logs,
    remove_duplicates,
    rename_extensions,
    rename_dates,
    renumber_chapters,
    sort_into_folders,
    replace_in_files,
    edit_one_section,
    convert_line_endings,
    point_link,
    make_archive,
    extract_one_file,
    make_scripts_executable,
    tighten_permissions,
]
