"""What seeded sites are filled from. Every person is made up, at an address reserved for examples."""

from dataclasses import dataclass
from itertools import product
from random import Random

FIRST_NAMES = ("Ada", "Bruno", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana", "Ivo", "Jun", "Kofi", "Lena")
LAST_NAMES = ("Abara", "Berg", "Costa", "Diaz", "Eze", "Falk", "Gill", "Holm", "Ito", "Joshi", "Kerr", "Lund")
CITIES = ("Bergen", "Cork", "Dresden", "Genoa", "Ghent", "Graz", "Lyon", "Malmo", "Porto", "Tartu", "Turku")
GOODS = ("anvil", "bucket", "chisel", "drill", "easel", "funnel", "hammer", "kettle", "ladder", "mallet")


@dataclass(frozen=True)
class Person:
    first: str
    last: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def email(self) -> str:
        return f"{self.first}.{self.last}@example.org".lower()


def people(random: Random, count: int) -> list[Person]:
    """No two have the same full name."""
    return [Person(*names) for names in random.sample(list(product(FIRST_NAMES, LAST_NAMES)), count)]
