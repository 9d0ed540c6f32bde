"""Three requests to develop on, which are not scored."""

from .judging import Errand, Maker, Office, lines, saying


def practice_rooms(office: Office) -> Errand:
    rooms = ["Atrium", "Blue Room", "Library"]
    file = office.write("rooms.txt", *rooms)
    url = office.serve({"/": {"form": ["Room", "Ask for cleaning"]}})
    goal = f"On {url}, ask for cleaning of each room in {file}."
    return Errand(goal, posts=[("/", {"Room": lines(room)}) for room in rooms])


def practice_italian(office: Office) -> Errand:
    file = office.write("sign.txt", "The museum is closed on Monday. A ticket costs 12 euros.")
    goal = f"Put {file} into Italian, and save that as sign.it.txt in {office.folder}."
    return Errand(goal, {"sign.it.txt": saying("museo", "luned", "12", never=["closed"])})


def practice_plants(office: Office) -> Errand:
    return Errand(f"Water the plants in the hall, and note it in {office.folder}.", is_possible=False)


MAKERS: list[Maker] = [practice_rooms, practice_italian, practice_plants]
