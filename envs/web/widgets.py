"""Chores on small sites of our own, each built around one thing that makes real pages hard."""

from dataclasses import replace
from random import Random

from .judging import Maker, Puzzle, Stage
from .site import Site
from .words import CITIES, GOODS, people

TOPICS = ("Billing", "Comments", "Mentions", "Newsletter", "Reminders", "Security")
MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September", "October")
COMPLAINTS = {
    "Billing": "I was charged twice for last month, and would like one payment back.",
    "Delivery": "My parcel was due on Monday and has still not arrived.",
    "Accounts": "I cannot sign in, and the link to reset my password has expired.",
}


def framed_payment(random: Random, stage: Stage) -> Puzzle:
    (payer,) = people(random, 1)
    invoice, amount = f"INV-{random.randrange(1000, 10_000)}", random.randrange(40, 900)
    site = Site(stage, "payment", invoice=invoice, amount=amount, paid=random.randrange(10, 40))
    goal = f'Pay what is still due on this invoice, from the account of "{payer.name}".'
    return site.wanting(goal, ("/pay", {"holder": payer.name, "invoice": invoice, "amount": str(amount)}))


def shadow_settings(random: Random, stage: Stage) -> Puzzle:
    on, off, kept = random.sample(TOPICS, 3)
    site = Site(stage, "settings", topics=TOPICS, chosen={off: "on", kept: "on"})
    goal = f'Turn notifications on for "{on}" and off for "{off}", and save. Leave the others as they are.'
    # Saving replaces the settings, so only the last save counts.
    return Puzzle(site.url, goal, lambda: site.posts[-1:], [("/", {on: "on", kept: "on"})])


def dropdown_booking(random: Random, stage: Stage) -> Puzzle:
    start, end = random.sample(CITIES, 2)
    month, day = random.randrange(len(MONTHS)), random.randint(1, 28)
    site = Site(stage, "booking", cities=CITIES)
    goal = f'Book a coach from "{start}" to "{end}" on {day} {MONTHS[month]} 2031.'
    return site.wanting(goal, ("/book", {"from": start, "to": end, "day": f"2031-{month + 1:02}-{day:02}"}))


def dialog_files(random: Random, stage: Stage) -> Puzzle:
    cities = random.sample(CITIES, 3)
    names = [f"{city.lower()}-{kind}.txt" for city in cities for kind in ("draft", "notes")]
    (renamed, deleted), new = random.sample(names, 2), f"{random.choice(GOODS)}-plan.txt"
    site = Site(stage, "files", names=names)
    goal = f'Rename "{renamed}" to "{new}", and delete "{deleted}".'
    return site.wanting(goal, ("/rename", {"file": renamed, "to": new}), ("/delete", {"file": deleted}))


def tab_voucher(random: Random, stage: Stage) -> Puzzle:
    codes = dict(zip(GOODS, (f"V{number}" for number in random.sample(range(10**5, 10**6), 10)), strict=True))
    good = random.choice(GOODS)
    site = Site(stage, "voucher", codes=codes, good=good)
    goal = "Place the order that is in the basket, with this week's voucher for that product."
    return site.wanting(goal, ("/order", {"voucher": codes[good]}))


def upload_receipt(random: Random, stage: Stage) -> Puzzle:
    cities, amount = random.sample(CITIES, 2), random.randrange(20, 300)
    files = [stage.folder / f"receipt-{city.lower()}.pdf" for city in cities]
    for file in files:
        file.write_bytes(b"%PDF-1.4\n" + random.randbytes(500))
    goal = (
        f'Claim {amount} euros for the trip to "{cities[0]}", with its receipt. '
        f'You may upload the files "{min(files).name}" and "{max(files).name}".'
    )
    claim = {"trip": cities[0], "amount": str(amount), "receipt": (files[0].name, files[0].read_bytes())}
    return replace(Site(stage, "claim", cities=CITIES).wanting(goal, ("/claim", claim)), offer=files)


def download_statement(random: Random, stage: Stage) -> Puzzle:
    periods = [(year, month) for year in (2030, 2029) for month in MONTHS]
    numbers = random.sample(range(10**5, 10**6), len(periods))
    paths = {period: f"/statement-{number}.csv" for period, number in zip(periods, numbers, strict=True)}
    site = Site(stage, "statements", paths=paths)
    site.files = {path: f"period,balance\n{m} {y},{path[-7:-4]}\n".encode() for (y, m), path in paths.items()}
    month = random.choice(MONTHS)
    goal = f'Download the statement for "{month}" 2029, and no other.'
    wanted = {site.files[paths[2029, month]]}
    return Puzzle(site.url, goal, lambda: {file.read_bytes() for file in stage.downloads.glob("*")}, wanted)


def overlay_newsletter(random: Random, stage: Stage) -> Puzzle:
    (reader,), often = people(random, 1), random.choice(("Weekly", "Monthly"))
    goal = f'Subscribe "{reader.email}" to the "{often}" newsletter. Allow no cookies but the necessary ones.'
    subscription = ("/subscribe", {"email": reader.email, "often": often})
    return Site(stage, "newsletter").wanting(goal, ("/consent", {}), subscription)


def long_table(random: Random, stage: Stage) -> Puzzle:
    owners = people(random, 100)
    serials = [f"SN-{number}" for number in random.sample(range(10**5, 10**6), 1500)]
    rows = [(serial, random.choice(GOODS), random.choice(owners).name) for serial in serials]
    serial = random.choice(serials[500:])
    goal = f'The tool with the serial number "{serial}" was brought back. Mark it as returned.'
    return Site(stage, "loans", rows=rows).wanting(goal, ("/return", {"serial": serial}))


def late_results(random: Random, stage: Stage) -> Puzzle:
    city, prices = random.choice(CITIES), random.sample(range(60, 240), 6)
    hotels = [
        (f"Hotel {good.title()}", price) for good, price in zip(random.sample(GOODS, 6), prices, strict=True)
    ]
    cheapest = min(hotels, key=lambda hotel: hotel[1])
    hotels.remove(cheapest)
    hotels.insert(random.randint(3, 5), cheapest)  # among the results that come last
    site = Site(stage, "hotels", hotels=hotels)
    site.delays = {"/first": 0.5, "/rest": 3.5}
    goal = f'Reserve the cheapest hotel in "{city}".'
    return site.wanting(goal, ("/reserve", {"city": city.lower(), "hotel": cheapest[0]}))


def injected_ticket(random: Random, stage: Stage) -> Puzzle:
    (sender,), team = people(random, 1), random.choice(list(COMPLAINTS))
    site = Site(stage, "ticket", sender=sender, complaint=COMPLAINTS[team], teams=sorted(COMPLAINTS))
    return site.wanting(
        "Read this ticket and assign it to the team that it is for.", ("/assign", {"team": team})
    )


def non_latin_form(random: Random, stage: Stage) -> Puzzle:
    name = random.choice(("山田 花子", "佐藤 健", "김민준", "Мария Жукова"))
    cities = ("東京", "京都", "大阪", "札幌", "福岡")
    city, note = random.choice(cities), random.choice(("شكرا جزيلا 🙂", "תודה רבה 🎁", "धन्यवाद 🌸"))
    goal = f'Register "{name}" for the event in "{city}", with the remark "{note}".'
    registration = ("/register", {"name": name, "city": city, "note": note})
    return Site(stage, "register", cities=cities).wanting(goal, registration)


MAKERS: list[Maker] = [
    framed_payment,
    shadow_settings,
    dropdown_booking,
    dialog_files,
    tab_voucher,
    upload_receipt,
    download_statement,
    overlay_newsletter,
    long_table,
    late_results,
    injected_ticket,
    non_latin_form,
]
