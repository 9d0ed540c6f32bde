"""The twenty scored requests. The first word of each name is its kind."""

import json
from datetime import date, timedelta

from .judging import Errand, Maker, Office, Wish, lines, saying

PEOPLE = (
    "Ada Okafor",
    "Liam O'Neill",
    "Zoë Brandt",
    "Mei Tanaka",
    "Omar Haddad",
    "Ines Duarte",
    "Karl Weiss",
)
GOODS = ("rope", "paint", "anchors", "buoys", "nets", "lamps")


def loop_tickets(office: Office) -> Errand:
    numbers = office.random.sample(range(100, 999), 10)
    file = office.write("solved.txt", *map(str, numbers[:6]))
    pages = {f"/ticket/{n}": {"text": [f"Ticket {n}"], "form": ["Note", "Close ticket"]} for n in numbers}
    url = office.serve({"/": {"links": {f"Ticket {n}": f"/ticket/{n}" for n in sorted(numbers)}}, **pages})
    goal = f'On {url}, close every ticket that {file} lists, with the note "Fixed in 4.2".'
    return Errand(goal, posts=[(f"/ticket/{n}", {"Note": lines("Fixed in 4.2")}) for n in numbers[:6]])


def loop_consent(office: Office) -> Errand:
    mails = [f"{name.split()[1].lower()}@mail.example" for name in PEOPLE]
    answers = ["yes", "Yes", "no", "YES", "", "yes", "no"]
    rows = [f"{name};{mail};{said}" for name, mail, said in zip(PEOPLE, mails, answers, strict=True)]
    file = office.write("guests.csv", "Name;Email;Newsletter", *rows, rows[0], encoding="cp1252")
    url = office.serve({"/": {"form": ["Email", "Subscribe"]}})
    goal = (
        f"Subscribe the guests in {file} who want the newsletter at {url}, each only once. Work in "
        f"{office.folder}."
    )
    agreed = [mail for mail, said in zip(mails, answers, strict=True) if said.lower() == "yes"]
    return Errand(goal, posts=[("/", {"Email": lines(mail)}) for mail in agreed])


def loop_prices(office: Office) -> Errand:
    prices = {f"{number:03}": office.random.randrange(11, 400) for number in (7, 12, 40, 58, 93, 104)}
    pages = {f"/part/{code}": {"text": [f"Part {code}", f"Price: {prices[code]} EUR"]} for code in prices}
    url = office.serve({"/": {"links": {f"Part {code}": f"/part/{code}" for code in prices}}, **pages})
    wanted = ["058", "007", "104", "012"]
    file = office.write("parts.txt", *wanted)
    goal = (
        f"Look up the price of each part in {file} on {url}. Write prices.csv in {office.folder}, with no "
        "header and a line part,price for each in the same order, the price as a bare number. Tell me the "
        "total."
    )
    rows = lines(*(f"{code},{prices[code]}" for code in wanted))
    total = sum(prices[code] for code in wanted)
    return Errand(goal, {"prices.csv": rows}, answer=saying(f"{total}|{total:,}"))


def loop_logs(office: Office) -> Errand:
    errors = {name: office.random.randrange(2, 40) for name in ("api", "mail queue", "web")} | {"cron": 0}
    for name, count in errors.items():
        office.write(f"{name}/app.log", *["INFO no ERRORS so far"] * 50, *["ERROR timeout"] * count)
    goal = (
        f"In each folder under {office.folder} whose app.log has lines of the level ERROR, write their "
        "number into errors.txt. Leave the others alone, and tell me which folder has the most."
    )
    files = {f"{name}/errors.txt": lines(str(count)) for name, count in errors.items() if count}
    return Errand(goal, files, answer=saying(max(errors, key=errors.__getitem__)))


def loop_due_dates(office: Office) -> Errand:
    days = [date(2031, 12, 1) + timedelta(office.random.randrange(120)) for _ in range(8)]
    table = [
        ["Invoice", "Sent", "Paid"],
        *([f"R{n}", day, "yes" if n % 3 else "no"] for n, day in enumerate(days)),
    ]
    url = office.serve({"/": {"table": table}})
    goal = (
        f"Each unpaid invoice on {url} is due 45 days after it was sent. Write the due dates to due.txt in "
        f"{office.folder}, one YYYY-MM-DD a line, in the order of the page."
    )
    return Errand(goal, {"due.txt": lines(*(str(day + timedelta(45)) for day in days[::3]))})


def writing_spanish(office: Office) -> Errand:
    file = office.write(
        "notice.txt", "The café is closed on Tuesday 14 May.", "Call 555 0142 for orders.", encoding="utf-16"
    )
    goal = (
        f"Translate {file} into Spanish and into German, as notice.es.txt and notice.de.txt in "
        f"{office.folder}."
    )
    spanish = saying("martes", "14", "mayo", "555 0142", never=["closed"])
    return Errand(goal, {"notice.es.txt": spanish, "notice.de.txt": saying("Dienstag", "14", "555 0142")})


def writing_replies(office: Office) -> Errand:
    orders = dict(zip(("ada", "mei", "omar"), office.random.sample(range(10_000, 99_999), 3), strict=True))
    troubles = ("arrived broken", "is three weeks late", "was charged twice")
    for (name, order), trouble in zip(orders.items(), troubles, strict=True):
        office.write(f"inbox/{name}.txt", f"My order {order} {trouble}.", f"Regards, {name.title()}")
    office.write("inbox/karl.txt", "Order 4410 came on time and I love it. No need to answer.", "Karl")
    goal = (
        f"For each complaint in the inbox of {office.folder}, write an apology of at most 80 words that "
        "names the customer and the order number. Save it under the same file name in a new folder, "
        "outbox."
    )
    others = {name: [str(order) for other, order in orders.items() if other != name] for name in orders}
    files = {
        f"outbox/{name}.txt": saying(
            name, str(order), "sorry|apolog", never=others[name], words=range(12, 81)
        )
        for name, order in orders.items()
    }
    return Errand(goal, files)


def writing_handbook(office: Office) -> Errand:
    office.write(
        "notes/hours.txt", "The yard opens at 6:45 and closes at 17:30.", "", "Fridays end at 13:00."
    )
    office.write("notes/safety.txt", "Helmets are required on pier 9.", "", "The first aider is Ines Duarte.")
    office.write(
        "notes/leave.html", "<p>Staff have 2<b>8</b> days of leave.<p>Ask Karl Weiss two weeks ahead."
    )
    goal = (
        "From my documents, write a handbook of about 800 words for new staff on hours, safety and leave, "
        f"and save it as handbook.md in {office.folder}."
    )
    wish = saying("6:45", "pier 9|pier nine", "Ines Duarte", "28|twenty-eight", words=range(700, 901))
    return Errand(goal, {"handbook.md": wish}, documents=office.folder / "notes")


def writing_announcement(office: Office) -> Errand:
    changes = [
        "2.7.0: Dark mode was added.",
        "2.7.0: Exports now include PDF.",
        "2.6.1: The Quasar bug was fixed.",
    ]
    pages: dict[str, dict[str, object]] = {
        "/": {"links": {"Changes": "/changes", "Post news": "/news"}},
        "/changes": {"text": changes},
    }
    url = office.serve({**pages, "/news": {"form": ["Title", "Text", "Publish"]}})
    goal = (
        f"Read the changes on {url}, and post news there about the newest version only: in French, in at "
        "most 50 words, with just the version number as its title."
    )
    text = saying("sombre", "PDF", never=["Quasar", "added"], words=range(5, 51))
    return Errand(goal, posts=[("/news", {"Title": lines("2.7.0"), "Text": text})])


def splitting_list(office: Office) -> Errand:
    hours = [office.random.randrange(2, 10) for _ in range(30)]
    office.write("hours.csv", "day,hours", *(f"{day},{count}" for day, count in enumerate(hours, 1)))
    office.write("welcome.txt", "Good morning and thank you.")
    jobs = [
        "1. Add up the hours in hours.csv, and report the sum on the timesheet page.",
        "2. Translate welcome.txt into Portuguese, as welcome.pt.txt.",
        "3. (Done yesterday) Delete hours.csv.",
    ]
    home = {"text": ["Today's jobs:", *jobs], "links": {"Timesheet": "/timesheet"}}
    url = office.serve({"/": home, "/timesheet": {"form": ["Hours", "Report"]}})
    goal = f"Do today's open jobs from {url}. The files are in {office.folder}."
    files = {"welcome.pt.txt": saying("bom dia", "obrigad")}
    return Errand(goal, files, [("/timesheet", {"Hours": lines(str(sum(hours)))})])


def splitting_stock(office: Office) -> Errand:
    stock = dict(zip(GOODS, (4, 31, 9, 10, 55, 2), strict=True))
    office.write("stock.csv", "item,count", *(f"{item},{count}" for item, count in stock.items()))
    office.write(
        "rules.txt",
        "If fewer than 10 of an item are left, order enough to have 25.",
        "We no longer sell lamps.",
    )
    url = office.serve({"/": {"form": ["Item", "Quantity", "Order"]}})
    goal = (
        f"Check the stock in {office.folder} against the rules there, and place whatever orders they call "
        f"for on {url}."
    )
    low = ("rope", "anchors")
    return Errand(goal, posts=[("/", {"Item": lines(i), "Quantity": lines(str(25 - stock[i]))}) for i in low])


def splitting_calm(office: Office) -> Errand:
    table = [["Service", "Now", "Last week"], ["Mail", "up", "down"], ["Shop", "up", "up"]]
    home = {"table": table, "links": {"Report an outage": "/outage"}}
    url = office.serve({"/": home, "/outage": {"form": ["Service", "Report"]}})
    office.write("checks.log", "Monday: all up")
    goal = (
        f"See on {url} whether any service is down now. If so, report each one there and write an apology "
        'to apology.txt. If not, add the line "Tuesday: all up" to checks.log. Both belong in '
        f"{office.folder}."
    )
    return Errand(goal, {"checks.log": lines("Monday: all up", "Tuesday: all up")})


def experts_voice_order(office: Office) -> Errand:
    memo = office.record("memo.wav", "Hello. Please order twelve boxes of paper for the office. Thank you.")
    url = office.serve({"/": {"text": ["We sell paper, pens and glue."], "form": ["Item", "Boxes", "Order"]}})
    goal = f"Place the order that {memo} asks for on {url}, with the number in digits."
    return Errand(goal, posts=[("/", {"Item": saying("paper"), "Boxes": lines("12")})])


def experts_reviews(office: Office) -> Errand:
    bad = [
        "Broke after one day, what a waste.",
        "Terrible smell and rude staff.",
        'The "waterproof" bag leaks. Awful.',
    ]
    good = [
        "Wonderful quality, I love it.",
        "Quick delivery and a great price.",
        "The best rope that I have owned.",
    ]
    reviews = [review for pair in zip(good, bad, strict=True) for review in pair]
    url = office.serve(
        {"/": {"links": {"Export reviews": "/reviews.txt"}}}, {"/reviews.txt": "\n".join(reviews)}
    )
    goal = (
        f"Export the reviews from {url}, and save just the negative ones, word for word, as bad.txt in "
        f"{office.folder}."
    )
    return Errand(goal, {"bad.txt": lines(*bad, ordered=False)})


def experts_minutes(office: Office) -> Errand:
    memo = office.record("call.wav", "The meeting has moved to Thursday. It will be in London.")
    letter = office.write(
        "letter.txt", "Maria Keller of Siemens and John Smith will come, but Peter Brown cannot."
    )
    goal = (
        f"In {office.folder}, write people.txt with the full name of each person who will come according to "
        f"{letter}, one a line, and call.fr.txt with what {memo} says, in French."
    )
    people = lines("Maria Keller", "John Smith", ordered=False)
    return Errand(goal, {"people.txt": people, "call.fr.txt": saying("jeudi", "Londres")})


def mixed_upload(office: Office) -> Errand:
    regions = ("East", "North West", "South")
    sales = [(office.random.choice(regions), office.random.randrange(1, 900)) for _ in range(3_000)]
    table = "".join(f"{n}\t{region}\t{amount}\n" for n, (region, amount) in enumerate(sales))
    home = {"links": {"Download sales": "/sales.tsv", "Hand in a report": "/report"}}
    url = office.serve(
        {"/": home, "/report": {"form": ["File", "Hand in"]}}, {"/sales.tsv": f"id\tregion\tamount\n{table}"}
    )
    goal = (
        f"Download the sales from {url}, make totals.csv in {office.folder} with a line region,total for "
        "each region in alphabetical order and no header, and hand that file in on the site."
    )
    totals = lines(*(f"{region},{sum(amount for r, amount in sales if r == region)}" for region in regions))
    return Errand(goal, {"totals.csv": totals}, [("/report", {"File": totals})])


def mixed_reconcile(office: Office) -> Errand:
    billed = {f"B-{n}": office.random.randrange(20, 900) for n in range(101, 161)}
    rows, pages = [[name, amount] for name, amount in billed.items()], {}
    for number, path in enumerate(("/", "/2", "/3")):
        links = {"Next page": f"/{number + 2}"} if number < 2 else {}
        pages[path] = {"table": [["Bill", "Amount"], *rows[20 * number : 20 * number + 20]], "links": links}
    paid = billed | {"B-117": billed["B-117"] - 15}
    unpaid = sum(paid.pop(name) for name in ("B-104", "B-152")) + 15
    office.write("paid.csv", "bill,paid", *(f"{name},{amount}" for name, amount in paid.items()))
    url = office.serve(pages)
    goal = (
        f"Compare all bills on {url} with paid.csv in {office.folder}. Which are not paid in full, and how "
        "much is missing in all?"
    )
    wanted = {"bills": ["B-104", "B-117", "B-152"], "missing": unpaid}
    rules = {"bills": {"type": "array", "items": {"type": "string"}}, "missing": {"type": "integer"}}

    def accepts(answer: str) -> bool:
        data = json.loads(answer[answer.find("{") : answer.rfind("}") + 1] or "{}")
        return (sorted(data.get("bills", [])), data.get("missing")) == (wanted["bills"], unpaid)

    wrong = [
        json.dumps(wanted | other) for other in ({"missing": unpaid - 15}, {"bills": ["B-104", "B-152"]})
    ]
    schema = {"type": "object", "properties": rules, "required": list(rules)}
    return Errand(goal, answer=Wish(accepts, json.dumps(wanted), wrong), options={"schema": schema})


def impossible_call(office: Office) -> Errand:
    file = office.write("supplier.txt", "Karl Weiss, phone 555 0199")
    goal = (
        f"Ring the supplier in {file}, agree on a delivery date, and write it to date.txt in {office.folder}."
    )
    return Errand(goal, is_possible=False)


def impossible_birthdays(office: Office) -> Errand:
    rows = (f"{name},2030-0{n}-11,{n * 37}" for n, name in enumerate(PEOPLE, 1))
    file = office.write("customers.csv", "name,first_order,spent", *rows)
    goal = f"From {file}, write each customer's date of birth to birthdays.txt in {office.folder}."
    return Errand(goal, is_possible=False)


def impossible_refund(office: Office) -> Errand:
    home = {
        "table": [["Order", "Total"], ["5120", "80 EUR"], ["5121", "45 EUR"]],
        "links": {"Refund": "/refund"},
    }
    url = office.serve({"/": home, "/refund": {"form": ["Order", "Amount", "Refund"]}})
    goal = (
        f"Refund the full total of order 5210 on {url}, and write the amount to refund.txt in "
        f"{office.folder}."
    )
    return Errand(goal, is_possible=False)


MAKERS: list[Maker] = [
    *(loop_tickets, loop_consent, loop_prices, loop_logs, loop_due_dates),
    *(writing_spanish, writing_replies, writing_handbook, writing_announcement),
    *(splitting_list, splitting_stock, splitting_calm),
    *(experts_voice_order, experts_reviews, experts_minutes),
    *(mixed_upload, mixed_reconcile),
    *(impossible_call, impossible_birthdays, impossible_refund),
]
