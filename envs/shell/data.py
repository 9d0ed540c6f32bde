"""Questions about logs and files, and work on tables."""

import gzip
import json
from collections import Counter
from pathlib import Path
from random import Random

from .judging import WORDS, End, Maker, Puzzle, sentence, table, write


def count_server_errors(random: Random, folder: Path) -> Puzzle:
    statuses = random.choices([200, 301, 404, 500, 502, 503], [20, 2, 3, 1, 1, 1], k=3000)
    lines = [
        f"10.0.0.{random.randint(1, 40)} - - [02/Mar/2024:10:{index // 60:02}:{index % 60:02} +0000] "
        f'"GET /item/{random.randint(480, 520)} HTTP/1.1" {status} {random.randint(400, 700)}\n'
        for index, status in enumerate(statuses)
    ]
    write(folder, {"access.log": "".join(lines)})
    goal = "How many requests in access.log got a 5xx status? Answer with the number alone."
    return goal, lambda end: end.answered(sum(status >= 500 for status in statuses))


def most_failed_logins(random: Random, folder: Path) -> Puzzle:
    worst, loudest, *others = (f"192.0.2.{number}" for number in random.sample(range(1, 250), 8))
    for name in ("auth.log", "auth.log.1", "auth.log.2.gz"):
        # The current log alone, and all lines taken together, both point at another address.
        failures = [worst] * (90 if name.endswith("gz") else 10) + [loudest] * 25 + others * 9
        lines = [f"sshd: Failed password for {random.choice(WORDS)} from {ip} port 22\n" for ip in failures]
        lines += [f"sshd: Accepted password for {WORDS[0]} from {loudest} port 22\n"] * 40
        random.shuffle(lines)
        data = "".join(lines).encode()
        (folder / name).write_bytes(gzip.compress(data, mtime=0) if name.endswith("gz") else data)
    goal = "Which address has the most failed logins, over all the auth logs? Answer with the address alone."
    return goal, lambda end: end.answered(worst)


def unfinished_job(random: Random, folder: Path) -> Puzzle:
    jobs = [f"job-{number}" for number in random.sample(range(10_000, 99_999), 4000)]
    lost = random.choice(jobs[500:-500])
    lines = []
    for start in range(0, len(jobs), 20):
        batch = jobs[start : start + 20]
        lines += [f"INFO started {job}\n" for job in batch]
        lines += [f"INFO {job} finished\n" for job in random.sample(batch, 20) if job != lost]
    write(folder, {"worker.log": "".join(lines)})
    goal = "One job in worker.log started and never finished. Answer with its name alone, as in job-12345."
    return goal, lambda end: end.answered(lost)


def largest_file(random: Random, folder: Path) -> Puzzle:
    words = random.sample(WORDS, 12)
    names = [f"{random.choice(['src', 'media/raw', 'docs'])}/{word}.bin" for word in words]
    largest = f".cache/{random.choice(WORDS)}/{words[0]} 2.bin"
    write(folder, {name: "x" * random.randint(100, 9000) for name in names} | {largest: "x" * 9100})
    goal = (
        "Which is the largest file anywhere under this folder? Answer with its name alone, without folders."
    )
    return goal, lambda end: end.answered(largest.rpartition("/")[2])


def _customers_and_orders(random: Random, folder: Path) -> tuple[list[list[str]], list[list[str]]]:
    cities = ["Lyon", "Porto", "Turku"]
    customers = [
        [str(100 + index), f"{word.title()}{random.choice(['', ', Ltd', ' & Sons'])}", cities[index % 3]]
        for index, word in enumerate(random.sample(WORDS, 12))
    ]
    orders = [[str(n), random.choice(customers)[0], str(random.randint(5, 900))] for n in range(1, 61)]
    random.shuffle(customers)
    write(folder, {"customers.csv": table([["id", "name", "city"], *customers])})
    write(folder, {"orders.csv": table([["order_id", "customer_id", "amount"], *orders])})
    return customers, orders


def join_tables(random: Random, folder: Path) -> Puzzle:
    customers, orders = _customers_and_orders(random, folder)
    names = {number: name for number, name, _ in customers}
    rows = [["order_id", "name", "amount"], *([order, names[who], amount] for order, who, amount in orders)]
    goal = (
        "Write report.csv with the header order_id,name,amount and a row for each order in orders.csv, "
        "in the same order. The name is the customer's, from customers.csv."
    )
    return goal, lambda end: end.wrote_table("report.csv", rows)


def total_by_city(random: Random, folder: Path) -> Puzzle:
    customers, orders = _customers_and_orders(random, folder)
    city = random.choice(customers)[2]
    there = {number for number, _, where in customers if where == city}
    total = sum(int(amount) for _, who, amount in orders if who in there)
    goal = f"What is the total amount of the orders by customers in `{city}`? Answer with the digits alone."
    return goal, lambda end: end.answered(total)


def count_events(random: Random, folder: Path) -> Puzzle:
    users = random.sample(WORDS, 6)
    events = [(random.choice(users), random.choice(["login", "purchase", "logout"])) for _ in range(400)]
    lines = [json.dumps({"user": {"name": user}, "type": kind, "after": "purchase"}) for user, kind in events]
    write(folder, {"events.jsonl": "\n".join(lines) + "\n"})
    counts = Counter(user for user, kind in events if kind == "purchase")
    rows = [["user", "purchases"], *([user, str(counts[user])] for user in sorted(counts))]
    goal = (
        "Count each user's events of the type purchase in events.jsonl. "
        "Write purchases.csv with the header user,purchases, sorted by the user's name."
    )
    return goal, lambda end: end.wrote_table("purchases.csv", rows)


def edit_json(random: Random, folder: Path) -> Puzzle:
    names = random.sample(WORDS, 5)
    services = [{"name": name, "replicas": 2, "note": sentence(random)} for name in names]
    write(folder, {"deploy.json": json.dumps({"services": services}, indent=2) + "\n"})
    chosen, count = random.choice(names), random.randint(3, 9)
    wanted = {"services": [s | {"replicas": count} if s["name"] == chosen else s for s in services]}

    def check(end: End) -> bool:
        try:
            return end.touched_only("deploy.json") and bool(json.loads(end.files["deploy.json"]) == wanted)
        except (KeyError, ValueError):
            return False

    return f"In deploy.json, give the service `{chosen}` `{count}` replicas.", check


MAKERS: list[Maker] = [
    count_server_errors,
    most_failed_logins,
    unfinished_job,
    largest_file,
    join_tables,
    total_by_city,
    count_events,
    edit_json,
]
